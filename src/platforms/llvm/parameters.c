#include "platforms/llvm/parameters.h"

#include "base/numbers.h"
#include "formats/opencl_c.h"
#include "formats/opencl_c_type.h"
#include "formats/signatures.h"
#include "platforms/llvm/ir.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define PROBE "anydsl_probe_%zu"

enum { SPACE, ACCESS, TYPE, QUALIFIERS, NAME, FIELD_COUNT, FIELD_BYTES = 512 };

static const char *const keys[FIELD_COUNT] = {"kernel_arg_addr_space", "kernel_arg_access_qual",
                                              "kernel_arg_base_type", "kernel_arg_type_qual",
                                              "kernel_arg_name"};

struct reader {
    struct name_index *nodes;
    struct probes *probes;
    size_t probe_count;
    struct text *signatures;
};

/// A probe's value is twice the type's size, plus 1 for a struct or a union. The others are enums.
static void probe(struct reader *reader, const char *type, anydsl_parameter_t *parameter)
{
    struct probes *probes = reader->probes;
    const size_t number = reader->probe_count++;
    text_printf(&probes->questions,
                "__constant unsigned long " PROBE
                " = 2 * sizeof(%s) + (__builtin_classify_type(*(%s *)0) >= 12);\n",
                number, type, type);
    char name[sizeof "\n@" PROBE "18446744073709551615 "];
    snprintf(name, sizeof name, "\n@" PROBE " ", number);
    const char *answer = strstr(text_string(&probes->answers), name);
    if (!answer || !(answer = strstr(answer, " i64 ")))
        return;
    const uint64_t value = strtoull(answer + strlen(" i64 "), NULL, 10);
    parameter->element_size = (uint32_t)(value / 2);
    parameter->lanes = 1;
    if (value % 2)
        parameter->type = ANYDSL_TYPE_RECORD;
    else if (parameter->element_size == sizeof(int32_t))
        parameter->type = ANYDSL_TYPE_INT32;
}

static anydsl_status_t read_parameter(struct reader *reader, char fields[][FIELD_BYTES],
                                      bool has_alignment)
{
    char *type = fields[TYPE];
    const bool is_pipe = strstr(fields[QUALIFIERS], "pipe");
    if (is_pipe || strcmp(fields[ACCESS], "none") != 0 || strcmp(type, "sampler_t") == 0 ||
        strcmp(type, "queue_t") == 0)
        return fail(ANYDSL_COMPILE_FAILED,
                    "has the type %s, and there are no images, samplers, pipes or queues here",
                    is_pipe ? "pipe" : type);
    // The spaces are numbered as in SPIR, whatever the target.
    anydsl_parameter_t parameter = {.name = fields[NAME],
                                    .kind = fields[SPACE][0] == '0'   ? ANYDSL_PARAMETER_VALUE
                                            : fields[SPACE][0] == '3' ? ANYDSL_PARAMETER_SHARED
                                                                      : ANYDSL_PARAMETER_POINTER};
    const bool is_value = parameter.kind == ANYDSL_PARAMETER_VALUE;
    if (!opencl_c_type(type, &parameter)) {
        char *end = type + strspn(type, NAME_CHARACTERS " ");
        const bool has_name = strcmp(end, is_value ? "" : "*") == 0;
        if (is_value && !has_name)
            return fail(ANYDSL_COMPILE_FAILED, "has the type %s, whose size is not known", type);
        *end = '\0';
        // Only a pointer to a complete type has one.
        if (has_name && (is_value || has_alignment))
            probe(reader, type, &parameter);
    }
    if (is_value && text_starts_with(parameter.name, OPENCL_BOOL_PREFIX)) {
        parameter.name += strlen(OPENCL_BOOL_PREFIX);
        parameter.type = ANYDSL_TYPE_BOOL;
    }
    if (is_value && parameter.element_size == 0 && reader->probes->answers.size > 0)
        return fail(ANYDSL_COMPILE_FAILED, "has the type %s, which is empty", type);
    if (parameter.kind != ANYDSL_PARAMETER_SHARED)
        parameter.size = is_value ? parameter.element_size : sizeof(uint64_t);
    parameter.is_const = !is_value && strstr(fields[QUALIFIERS], "const");
    signatures_add_parameter(reader->signatures, &parameter);
    return ANYDSL_OK;
}

static anydsl_status_t read_kernel(struct reader *reader, const struct ir_kernel *kernel)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", kernel->length, kernel->name);
    if (strspn(name, NAME_CHARACTERS) != (size_t)kernel->length)
        return fail(ANYDSL_COMPILE_FAILED, "the name of kernel %s is not plain ASCII, or too long",
                    name);
    uint32_t block[3];
    ir_required_block(reader->nodes, kernel, block);
    signatures_add_kernel(reader->signatures, name, block, true);

    const char *next[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        next[i] = ir_kernel_metadata(reader->nodes, kernel, keys[i]);
    if (!next[SPACE])
        return fail(ANYDSL_COMPILE_FAILED, "clang does not describe kernel '%s'", name);
    const char *in_ir = kernel->name + kernel->length + 1;
    for (char fields[FIELD_COUNT][FIELD_BYTES];;) {
        for (size_t i = 0; i < FIELD_COUNT; i++)
            ir_next_field(&next[i], fields[i], FIELD_BYTES);
        if (!fields[SPACE][0])
            return ANYDSL_OK;
        const char *start = in_ir;
        const size_t length = (size_t)ir_take_parameter(&in_ir);
        const anydsl_status_t status =
            read_parameter(reader, fields, memmem(start, length, " align ", strlen(" align ")));
        if (status != ANYDSL_OK)
            return fail(status, "parameter '%s' of kernel '%s' %s", fields[NAME], name,
                        error_message());
    }
}

anydsl_status_t parameters_describe(const char *ir, struct probes *probes, struct text *signatures)
{
    struct reader reader = {.probes = probes, .signatures = signatures};
    anydsl_status_t status = ir_index_metadata(ir, &reader.nodes);
    for (struct ir_kernel kernel = {0}; status == ANYDSL_OK && ir_next_kernel(ir, &kernel);)
        status = read_kernel(&reader, &kernel);
    name_index_free(reader.nodes);
    TRY(status);
    TRY(text_status(&probes->questions));
    return text_status(signatures);
}

void probes_free(struct probes *probes)
{
    text_free(&probes->questions);
    text_free(&probes->answers);
}
