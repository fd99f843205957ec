// Version 1 has these lines. The last gives the number of bytes of those before it.
//
//     // kernel BLOCK_X BLOCK_Y BLOCK_Z IS_OPENCL_C NAME
//     // parameter KIND SIZE TYPE LANES ELEMENT_SIZE IS_CONST NAME
//     // alias SYMBOL NAME
//     // anydsl signatures 1 0000000123
#include "formats/signatures.h"

#include "base/numbers.h"

#include <string.h>

#define KERNEL "// kernel "
#define PARAMETER "// parameter "
#define ALIAS "// alias "
#define LAST_LINE "// anydsl signatures 1 "
enum { SIZE_DIGITS = 10, LAST_LINE_BYTES = sizeof LAST_LINE + SIZE_DIGITS };

void signatures_add_kernel(struct text *lines, const char *name, const uint32_t required_block[3],
                           bool is_opencl_c)
{
    text_printf(lines, KERNEL "%u %u %u %d %s\n", required_block[0], required_block[1],
                required_block[2], is_opencl_c, name);
}

void signatures_add_parameter(struct text *lines, const anydsl_parameter_t *parameter)
{
    text_printf(lines, PARAMETER "%d %u %d %u %u %d %s\n", (int)parameter->kind, parameter->size,
                (int)parameter->type, parameter->lanes, parameter->element_size,
                parameter->is_const, parameter->name ? parameter->name : "");
}

void signatures_add_alias(struct text *lines, const char *name, const char *symbol)
{
    text_printf(lines, ALIAS "%s %s\n", symbol, name);
}

anydsl_status_t signatures_append(const struct text *lines, struct text *binary)
{
    TRY(text_status(lines));
    text_printf(binary, "\n%s" LAST_LINE "%0*zu\n", text_string(lines), SIZE_DIGITS, lines->size);
    return text_status(binary);
}

/// Gives the name after `start` and `count` numbers, or NULL if the line is not like that.
static const char *read_line(const char *line, const char *start, uint32_t *numbers, size_t count)
{
    if (!text_starts_with(line, start))
        return NULL;
    line += strlen(start);
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = (uint32_t)strtoul(line, &end, 10);
        if (end == line || *end != ' ')
            return NULL;
        line = end + 1;
    }
    return line;
}

static anydsl_status_t fail_damaged(void)
{
    return fail(ANYDSL_INVALID_ARTIFACT, "the binary's list of parameters is damaged");
}

static anydsl_status_t read_lines(struct signatures *all)
{
    struct signature *kernel = NULL;
    anydsl_parameter_t *parameter = all->parameters;
    for (char *rest = all->lines, *line; (line = strsep(&rest, "\n")) && rest;) {
        uint32_t n[6];
        const char *name = read_line(line, KERNEL, n, 4);
        if (name) {
            kernel = kernel ? kernel + 1 : all->kernels;
            *kernel = (struct signature){{n[0], n[1], n[2]}, n[3], 0, parameter};
            TRY(name_index_add(&all->by_name, name, strlen(name), kernel));
            continue;
        }
        const char *symbol = read_line(line, ALIAS, n, 0);
        if (symbol && (name = strchr(symbol, ' '))) {
            text_printf(&all->aliases, "%.*s%c%s%c", (int)(name - symbol), symbol, '\0', name + 1,
                        '\0');
            continue;
        }
        name = read_line(line, PARAMETER, n, COUNT_OF(n));
        if (!name || !kernel || n[0] > ANYDSL_PARAMETER_SHARED || n[2] > ANYDSL_TYPE_RECORD)
            return fail_damaged();
        *parameter++ = (anydsl_parameter_t){.kind = (anydsl_parameter_kind_t)n[0],
                                            .size = n[1],
                                            .name = name,
                                            .type = (anydsl_type_t)n[2],
                                            .lanes = n[3],
                                            .element_size = n[4],
                                            .is_const = n[5]};
        kernel->count++;
    }
    return text_status(&all->aliases);
}

anydsl_status_t signatures_read(const char *data, size_t size, struct signatures *all)
{
    if (size < LAST_LINE_BYTES)
        return ANYDSL_OK;
    const char *last = data + size - LAST_LINE_BYTES;
    if (memcmp(last, LAST_LINE, strlen(LAST_LINE)) != 0 || data[size - 1] != '\n')
        return ANYDSL_OK;
    char digits[SIZE_DIGITS + 1] = "";
    memcpy(digits, last + strlen(LAST_LINE), SIZE_DIGITS);
    const size_t bytes = strtoul(digits, NULL, 10);
    if (bytes > size - LAST_LINE_BYTES)
        return fail_damaged();
    size_t count = 1;
    for (const char *at = last - bytes; at < last; at++)
        count += *at == '\n';
    all->lines = calloc(bytes + 1, 1);
    all->kernels = calloc(count, sizeof *all->kernels);
    all->parameters = calloc(count, sizeof *all->parameters);
    if (!all->lines || !all->kernels || !all->parameters)
        return fail_memory();
    memcpy(all->lines, last - bytes, bytes);
    return read_lines(all);
}

void signatures_free(struct signatures *all)
{
    name_index_free(all->by_name);
    text_free(&all->aliases);
    free(all->parameters);
    free(all->kernels);
    free(all->lines);
    *all = (struct signatures){0};
}

const struct signature *signatures_find(const struct signatures *all, const char *name)
{
    return name_index_find(all->by_name, name, strlen(name));
}

/// The size of the next argument, or UINT64_MAX after the last.
static uint64_t next_size(const anydsl_parameter_t *parameters, uint32_t count, uint32_t *at)
{
    while (*at < count && parameters[*at].kind == ANYDSL_PARAMETER_SHARED)
        ++*at;
    return *at < count ? parameters[(*at)++].size : UINT64_MAX;
}

anydsl_status_t signature_check(const struct signature *signature, const anydsl_parameter_t *own,
                                uint32_t count)
{
    for (uint32_t i = 0, j = 0; i < signature->count || j < count;)
        if (next_size(signature->parameters, signature->count, &i) != next_size(own, count, &j))
            return fail(ANYDSL_INVALID_ARTIFACT,
                        "the kernel's parameters differ from those listed at the binary's end");
    return ANYDSL_OK;
}
