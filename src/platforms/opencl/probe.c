#include "platforms/opencl/probe.h"

#include "base/numbers.h"
#include "formats/c_token.h"
#include "formats/opencl_c_type.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The bounds are 1 + the size, and 1 + `TYPE_UNIT` * the `anydsl_type_t` + the lanes.
enum { TYPE_UNIT = 32, TYPE_OBJECT = ANYDSL_TYPE_RECORD + 1 };

/// A type's name, taken apart.
struct name {
    int length;             // Without the star.
    const char *identifier; // Its last word.
    int identifier_length;
    bool is_pointer;
    char parameter[OPENCL_MAX_TYPE_NAME + sizeof "anydsl_p0_"]; // In the probe.
};

static bool split_name(const char *type, struct name *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    static const char *const keywords[] = {"struct ", "union ", "enum ", "long "};
    int keyword = 0;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (text_starts_with(type, keywords[i]))
            keyword = (int)strlen(keywords[i]);
    const int length = (int)strspn(type + keyword, letters);
    const char *end = type + keyword + length;
    *name = (struct name){keyword + length, type + keyword, length, *end == '*', ""};
    snprintf(name->parameter, sizeof name->parameter, "anydsl_%c%d_%.*s",
             name->is_pointer ? 'p' : 'v', keyword, length, name->identifier);
    return length > 0 && end[name->is_pointer] == '\0' && strlen(type) < OPENCL_MAX_TYPE_NAME;
}

bool opencl_add_probed_type(struct text *types, const char *type)
{
    if (!split_name(type, &(struct name){0}) || strcmp(type, "void*") == 0)
        return false;
    FOR_EACH_STRING (listed, types)
        if (strcmp(listed, type) == 0)
            return true;
    text_append(types, type, strlen(type) + 1);
    return true;
}

// ---- Guessing -----------------------------------------------------------------------------------

/// Ignores underscores around the token, as in `__global` and `__restrict__`.
static bool is_one_of(struct c_token token, const char *const *words)
{
    while (token.start < token.end && token.start[0] == '_')
        token.start++;
    while (token.start < token.end && token.end[-1] == '_')
        token.end--;
    while (*words && !c_token_is(token, *words))
        words++;
    return *words != NULL;
}

/// Takes the word before the parameter's name for its type. Gives the token after the parameter.
static struct c_token guess_parameter(struct c_token token, struct text *types)
{
    static const char *const qualifiers[] = {"const",    "volatile", "restrict", "global",
                                             "constant", "local",    "private",  NULL};
    static const char *const tags[] = {"struct", "union", "enum", NULL};
    static const char *const others[] = {"unsigned", "signed", "sampler_t", NULL};
    const struct c_token none = c_token_at("");
    struct c_token tag = none, type = none, name = none;
    bool is_pointer = false;
    for (; token.kind == C_TOKEN_WORD || c_token_is(token, "*"); token = c_token_next(token)) {
        if (token.kind != C_TOKEN_WORD) {
            is_pointer = true;
        } else if (is_one_of(token, tags)) {
            tag = token;
        } else if (!is_one_of(token, qualifiers)) {
            type = name;
            name = token;
        }
    }
    char text[OPENCL_MAX_TYPE_NAME + 1];
    snprintf(text, sizeof text, "%.*s%s%.*s%s", (int)(tag.end - tag.start), tag.start,
             tag.kind == C_TOKEN_WORD ? " " : "", (int)(type.end - type.start), type.start,
             is_pointer ? "*" : "");
    const bool is_image = !is_pointer && text_starts_with(text, "image") && strstr(text, "d_");
    if ((c_token_is(token, ",") || c_token_is(token, ")")) && !is_image &&
        !is_one_of(type, others) && !opencl_c_type(text, &(anydsl_parameter_t){0}))
        opencl_add_probed_type(types, text);
    return token;
}

/// Leaves out what is under an `#if`, since a wrong guess costs a build.
void opencl_guess_probed_types(const char *source, struct text *types)
{
    size_t depth = 0;
    bool in_directive = false;
    bool in_head = false;
    struct c_token token = c_token_at(source);
    for (token.starts_line = true; token.kind != C_TOKEN_END; token = c_token_next(token)) {
        if (token.starts_line && (in_directive = c_token_is(token, "#"))) {
            const struct c_token verb = c_token_next(token);
            depth += text_starts_with(verb.start, "if");
            depth -= depth > 0 && c_token_is(verb, "endif");
        }
        if (in_directive || depth > 0)
            continue;
        if (c_token_is(token, "kernel") || c_token_is(token, "__kernel")) {
            in_head = true;
        } else if (in_head && c_token_is(token, "__attribute__")) {
            token = c_token_close(c_token_next(token));
        } else if (in_head && c_token_is(token, "(")) {
            struct c_token end = token;
            do
                end = guess_parameter(c_token_next(end), types);
            while (c_token_is(end, ","));
            in_head = false;
        }
    }
}

// ---- Writing ------------------------------------------------------------------------------------

// It has vectors of its own, as the source may have made macros of the usual names. Where OpenCL C
// has no queues, `queue_t` may be the user's own type.
static const char preamble[] =
    "#ifdef __clang__\n"
    "#undef char\n#undef short\n#undef int\n#undef long\n#undef half\n#undef float\n#undef double\n"
    "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#elif !defined(__opencl_c_fp64)\n#define double float\n#endif\n"
    "#define ANYDSL_IS __builtin_types_compatible_p\n"
    "#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_device_enqueue)\n"
    "#define ANYDSL_IS_OBJECT(T) (ANYDSL_IS(T, sampler_t) | ANYDSL_IS(T, queue_t))\n"
    "#else\n"
    "#define ANYDSL_IS_OBJECT(T) ANYDSL_IS(T, sampler_t)\n"
    "#endif\n"
    "#define ANYDSL_IS_RECORD(T) (__builtin_classify_type(*(T *)0) / 2 == 6)\n" // 12 or 13.
    "#define ANYDSL_VECTOR(S, i, n) typedef S anydsl_##i##_##n "
    "__attribute__((ext_vector_type(n)));\n"
    "#define ANYDSL_VECTORS(S, i) typedef S anydsl_##i##_1; ANYDSL_VECTOR(S, i, 2) "
    "ANYDSL_VECTOR(S, i, 3) ANYDSL_VECTOR(S, i, 4) ANYDSL_VECTOR(S, i, 8) ANYDSL_VECTOR(S, i, 16)\n"
    "#define ANYDSL_CASE(T, i, n, code) ANYDSL_IS(T, anydsl_##i##_##n) ? code + n :\n"
    "#define ANYDSL_CASES(T, i, code) ANYDSL_CASE(T, i, 1, code) ANYDSL_CASE(T, i, 2, code) "
    "ANYDSL_CASE(T, i, 3, code) ANYDSL_CASE(T, i, 4, code) ANYDSL_CASE(T, i, 8, code) "
    "ANYDSL_CASE(T, i, 16, code)\n";

static void write_macros(struct text *source)
{
    static const struct {
        const char *name;
        int type;
    } scalars[] = {
        {"char", ANYDSL_TYPE_INT8},           {"signed char", ANYDSL_TYPE_INT8},
        {"unsigned char", ANYDSL_TYPE_UINT8}, {"half", ANYDSL_TYPE_FLOAT16},
        {"short", ANYDSL_TYPE_INT16},         {"unsigned short", ANYDSL_TYPE_UINT16},
        {"int", ANYDSL_TYPE_INT32},           {"unsigned int", ANYDSL_TYPE_UINT32},
        {"long", ANYDSL_TYPE_INT64},          {"unsigned long", ANYDSL_TYPE_UINT64},
        {"float", ANYDSL_TYPE_FLOAT32},       {"double", ANYDSL_TYPE_FLOAT64},
    };
    text_append_string(source, preamble);
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        text_printf(source, "ANYDSL_VECTORS(%s, %zu)\n", scalars[i].name, i);
    text_append_string(source, "#define ANYDSL_NUMBER(T)");
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        text_printf(source, " ANYDSL_CASES(T, %zu, %d)", i, TYPE_UNIT * scalars[i].type);
    const int record = TYPE_UNIT * ANYDSL_TYPE_RECORD + 1;
    // Nothing can point to an object. Any other value that a kernel can take is a record.
    text_printf(source,
                "\n#define ANYDSL_VALUE(T) (ANYDSL_NUMBER(T) ANYDSL_IS_OBJECT(T) ? %d : %d)\n"
                "#define ANYDSL_POINTEE(T) (ANYDSL_NUMBER(T) ANYDSL_IS_RECORD(T) ? %d : 0)\n"
                "#else\n#define ANYDSL_VALUE(T) 0\n#define ANYDSL_POINTEE(T) 0\n#endif\n",
                TYPE_UNIT * TYPE_OBJECT, record, record);
}

/// A name that is a macro is passed over: it is not what the driver will call the type.
void opencl_write_probe(const struct text *types, struct text *source)
{
    struct name name;
    source->failed |= types->failed;
    text_append_string(source, "\n\n#if 0");
    FOR_EACH_STRING (type, types)
        if (split_name(type, &name))
            text_printf(source, " || !defined(%.*s)", name.identifier_length, name.identifier);
    text_append_string(source, "\n");
    write_macros(source);
    text_append_string(source, "__kernel void " OPENCL_PROBE_NAME "(\n");
    FOR_EACH_STRING (type, types)
        if (split_name(type, &name))
            text_printf(
                source,
                "#ifndef %.*s\n__global char (*%s)[1 + sizeof(%.*s)][1 + ANYDSL_%s(%.*s)],\n"
                "#endif\n",
                name.identifier_length, name.identifier, name.parameter, name.length, type,
                name.is_pointer ? "POINTEE" : "VALUE", name.length, type);
    text_append_string(source, "int anydsl_end) {}\n#endif\n");
}

// ---- Reading ------------------------------------------------------------------------------------

static bool read_bounds(const char *array, anydsl_parameter_t *parameter)
{
    const char *first = strchr(array, '[');
    const char *second = first ? strchr(first + 1, '[') : NULL;
    if (!second)
        return false;
    const uint64_t size = (uint64_t)strtol(first + 1, NULL, 10) - 1;
    const uint64_t code = (uint64_t)strtol(second + 1, NULL, 10) - 1;
    if (code / TYPE_UNIT == TYPE_OBJECT) {
        parameter->element_size = OPENCL_OBJECT_SIZE;
    } else if (code / TYPE_UNIT < TYPE_OBJECT && size < OPENCL_OBJECT_SIZE) {
        parameter->type = (anydsl_type_t)(code / TYPE_UNIT);
        parameter->lanes = (uint32_t)(code % TYPE_UNIT);
        parameter->element_size = (uint32_t)size;
    }
    return true;
}

anydsl_status_t opencl_read_probe(cl_kernel probe, const char *type, anydsl_parameter_t *parameter,
                                  bool *found)
{
    *found = false;
    struct name name;
    cl_uint count = 0;
    if (probe && split_name(type, &name))
        TRY(CL_STATUS(clGetKernelInfo, probe, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    for (cl_uint i = 0; i < count && !*found; i++) {
        char text[sizeof name.parameter + 1] = "";
        TRY(CL_OPTIONAL(clGetKernelArgInfo, probe, i, CL_KERNEL_ARG_NAME, sizeof text - 1, text,
                        NULL));
        if (strcmp(text, name.parameter) != 0)
            continue;
        TRY(CL_OPTIONAL(clGetKernelArgInfo, probe, i, CL_KERNEL_ARG_TYPE_NAME, sizeof text - 1,
                        text, NULL));
        *found = read_bounds(text, parameter);
    }
    return ANYDSL_OK;
}
