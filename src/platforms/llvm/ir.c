#include "platforms/llvm/ir.h"

#include <string.h>

#define SPACE " \t\r\n"

char *ir_find(const char *text, const char *words)
{
    for (const char *at = text; *at; at++) {
        if (*at == *words && strncmp(at, words, strlen(words)) == 0)
            return (char *)at;
        if (*at == '"' || *at == ';')
            at += 1 + strcspn(at + 1, *at == '"' ? "\"" : "\n");
        if (!*at)
            break;
    }
    return NULL;
}

static bool is_word(const char *at, const char *word)
{
    return strcspn(at, SPACE) == strlen(word) && strncmp(at, word, strlen(word)) == 0;
}

void ir_allow_contraction(const char *text, size_t size, struct text *result)
{
    const char *copied = text;
    for (const char *at = ir_find(text, "="); at; at = ir_find(at + 1, "=")) {
        const char *opcode = at + 1 + strspn(at + 1, SPACE);
        if (is_word(opcode, "fmul") || is_word(opcode, "fadd") || is_word(opcode, "fsub")) {
            const char *flags = opcode + strlen("fmul");
            text_append(result, copied, (size_t)(flags - copied));
            text_append_string(result, " contract");
            copied = flags;
        }
    }
    text_append(result, copied, size - (size_t)(copied - text));
}

void ir_replace(struct text *ir, const char *old, const char *replacement)
{
    struct text result = {.failed = ir->failed};
    const char *rest = text_string(ir);
    for (const char *at; (at = ir_find(rest, old)); rest = at + strlen(old)) {
        text_append(&result, rest, (size_t)(at - rest));
        text_append_string(&result, replacement);
    }
    text_append_string(&result, rest);
    text_free(ir);
    *ir = result;
}

// ---- IR as clang writes it ----------------------------------------------------------------------

static const char *find_before(const char *start, const char *end, const char *words)
{
    return memmem(start, (size_t)(end - start), words, strlen(words));
}

bool ir_next_kernel(const char *ir, struct ir_kernel *kernel)
{
    static const char convention[] = "_kernel void @"; // After "amdgpu", "spir" or "ptx".
    for (const char *at = kernel->end ? kernel->end : ir; (at = strstr(at, "\ndefine "));) {
        const char *end = at + 1 + strcspn(at + 1, "\n");
        const char *name = find_before(at, end, convention);
        if (name) {
            name += strlen(convention);
            *kernel = (struct ir_kernel){name, (int)strcspn(name, "(\n"), end};
            return true;
        }
        at = end;
    }
    return false;
}

int ir_take_parameter(const char **at)
{
    const char *start = *at;
    const char *name = start;
    for (int depth = 0; **at && (depth > 0 || !strchr(",)", **at)); ++*at) {
        depth += (strchr("(<[{", **at) != NULL) - (strchr(")>]}", **at) != NULL);
        name = depth == 0 && **at == '%' ? *at : name;
    }
    *at += strspn(*at, ", ");
    return (int)(name - start);
}

anydsl_status_t ir_index_metadata(const char *ir, struct name_index **nodes)
{
    static const char start[] = " = !{";
    for (const char *at = ir; (at = strstr(at, "\n!"));) {
        const char *name = ++at;
        at += strcspn(at, SPACE);
        if (text_starts_with(at, start))
            TRY(name_index_add(nodes, name, (size_t)(at - name), at + strlen(start)));
    }
    return ANYDSL_OK;
}

const char *ir_kernel_metadata(const struct name_index *nodes, const struct ir_kernel *kernel,
                               const char *key)
{
    for (const char *at = kernel->name; (at = find_before(at, kernel->end, " !"));) {
        at += strlen(" !");
        if (is_word(at, key)) {
            at += strlen(key) + 1;
            return name_index_find(nodes, at, strcspn(at, SPACE));
        }
    }
    return NULL;
}

bool ir_next_field(const char **at, char *field, size_t capacity)
{
    *field = '\0';
    const bool is_string = *at && text_starts_with(*at, "!\"");
    if (!is_string && !(*at && text_starts_with(*at, "i32 ")))
        return false;
    const char *start = *at + strlen(is_string ? "!\"" : "i32 ");
    const size_t length = strcspn(start, is_string ? "\"\n" : ",}\n");
    snprintf(field, capacity, "%.*s", (int)length, start);
    *at = start + length + strspn(start + length, "\", ");
    return true;
}

void ir_required_block(const struct name_index *nodes, const struct ir_kernel *kernel,
                       uint32_t block[3])
{
    const char *at = ir_kernel_metadata(nodes, kernel, "reqd_work_group_size");
    for (int axis = 0; axis < 3; axis++) {
        char digits[sizeof "-2147483648"];
        ir_next_field(&at, digits, sizeof digits);
        block[axis] = (uint32_t)strtoul(digits, NULL, 10);
    }
}
