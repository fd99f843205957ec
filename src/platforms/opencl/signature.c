#include "platforms/opencl/signature.h"

#include "base/numbers.h"
#include "formats/headers.h"
#include "formats/opencl_c.h"
#include "formats/opencl_c_type.h"
#include "platforms/opencl/spirv_parameter.h"

#include <string.h>

struct reader {
    const struct code *code;
    const struct spirv_module *spirv; // NULL for OpenCL C.
    struct opencl_program *program;
    cl_kernel probe;              // Or NULL.
    struct text types, values;    // Those that need a probe: all, and those that go by value.
    bool lacks_type, lacks_value; // The probe did not have one of them.
};

static bool has_word(const char *source, const char *word, size_t length)
{
    for (struct c_token token = c_token_at(source); token.kind != C_TOKEN_END;
         token = c_token_next(token))
        if ((size_t)(token.end - token.start) == length && memcmp(token.start, word, length) == 0)
            return true;
    return false;
}

static anydsl_status_t follow_include(void *headers, const struct header *from,
                                      struct c_include include)
{
    return headers_find(headers, from->folder, include, &(struct header *){NULL});
}

/// Searches a kernel file and the headers beside it.
static anydsl_status_t find_word(const struct code *code, const char *word, size_t length,
                                 bool *found)
{
    *found = has_word(code->data, word, length);
    if (*found)
        return ANYDSL_OK;
    struct headers headers = {0};
    const struct header source = {.text = code->data, .folder = code->directory};
    const anydsl_status_t status = headers_walk(&headers, &source, follow_include, &headers);
    for (const struct header *header = NULL; !*found && (header = headers_next(&headers, header));)
        *found = has_word(header->text, word, length);
    headers_free(&headers);
    return status == ANYDSL_OUT_OF_MEMORY ? status : ANYDSL_OK;
}

anydsl_status_t opencl_restore_space(const struct code *code, char type[OPENCL_MAX_TYPE_NAME])
{
    static const char *const keywords[] = {"struct", "union", "enum", "unsigned", "signed"};
    size_t keyword = 0;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (text_starts_with(type, keywords[i]))
            keyword = strlen(keywords[i]);
    if (keyword == 0 || strchr(type, ' ') || strlen(type) + 1 == OPENCL_MAX_TYPE_NAME)
        return ANYDSL_OK;
    const size_t length = strcspn(type, "*");
    bool is_typedef = false; // Such as `structure`.
    bool has_rest = false;
    TRY(find_word(code, type, length, &is_typedef));
    if (!is_typedef)
        TRY(find_word(code, type + keyword, length - keyword, &has_rest));
    if (has_rest) {
        memmove(type + keyword + 1, type + keyword, strlen(type + keyword) + 1);
        type[keyword] = ' ';
    }
    return ANYDSL_OK;
}

/// Whether the driver says that the parameter takes an object. It cannot if a typedef hides a
/// sampler.
static anydsl_status_t takes_object(cl_kernel handle, cl_uint position,
                                    char type[OPENCL_MAX_TYPE_NAME], bool *result)
{
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_TYPE_NAME,
                    OPENCL_MAX_TYPE_NAME - 1, type, NULL));
    if (!strchr(type, '*'))
        TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_ACCESS_QUALIFIER,
                        sizeof access, &access, NULL));
    *result = access != CL_KERNEL_ARG_ACCESS_NONE || strcmp(type, "sampler_t") == 0;
    return ANYDSL_OK;
}

anydsl_status_t opencl_check_parameters(const struct opencl_kernel *kernel, cl_kernel handle)
{
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        char type[OPENCL_MAX_TYPE_NAME] = "";
        bool is_object = kernel->parameters[i].size == OPENCL_OBJECT_SIZE;
        // An older binary may list an image as a pointer.
        if (!is_object)
            TRY(takes_object(handle, i, type, &is_object));
        if (is_object)
            return fail(ANYDSL_UNSUPPORTED,
                        "parameter %u of kernel '%s' is an image, a sampler, a pipe or a queue, "
                        "which no argument can be",
                        i, kernel->name);
    }
    return ANYDSL_OK;
}

anydsl_status_t opencl_build_probe(const struct code *code, const char *source,
                                   const struct text *types, cl_program *handle)
{
    if (types->size == 0)
        return text_status(types);
    struct text text = {0};
    text_append_string(&text, source);
    opencl_write_probe(types, &text);
    const anydsl_status_t status =
        text.failed ? fail_memory() : opencl_build_source(code, text.data, handle);
    text_free(&text);
    return status == ANYDSL_COMPILE_FAILED ? ANYDSL_OK : status;
}

static anydsl_status_t read_type(struct reader *reader, char type[OPENCL_MAX_TYPE_NAME],
                                 anydsl_parameter_t *parameter)
{
    TRY(opencl_restore_space(reader->code, type));
    if (opencl_c_type(type, parameter) || !opencl_add_probed_type(&reader->types, type))
        return ANYDSL_OK;
    bool found = false;
    TRY(opencl_read_probe(reader->probe, type, parameter, &found));
    reader->lacks_type |= !found;
    if (parameter->kind == ANYDSL_PARAMETER_VALUE) {
        opencl_add_probed_type(&reader->values, type);
        reader->lacks_value |= !found;
    }
    return ANYDSL_OK;
}

/// The driver tells the kind, if it can. But it may miss an object that SPIR-V shows, and knows no
/// more of that module's types.
static anydsl_status_t read_parameter(struct reader *reader, cl_kernel handle, cl_uint position,
                                      anydsl_parameter_t *parameter)
{
    cl_kernel_arg_address_qualifier space = 0;
    TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                    sizeof space, &space, NULL));
    if (space == 0 || parameter->size == OPENCL_OBJECT_SIZE)
        return ANYDSL_OK;
    char type[OPENCL_MAX_TYPE_NAME] = "";
    bool is_object = false;
    TRY(takes_object(handle, position, type, &is_object));
    const bool is_value = is_object || space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    parameter->kind = is_value                               ? ANYDSL_PARAMETER_VALUE
                      : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ANYDSL_PARAMETER_SHARED
                                                             : ANYDSL_PARAMETER_POINTER;
    if (!is_object && !reader->spirv)
        TRY(read_type(reader, type, parameter));
    parameter->size = is_object ? OPENCL_OBJECT_SIZE : is_value ? parameter->element_size : 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (!is_value)
        TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_TYPE_QUALIFIER,
                        sizeof qualifiers, &qualifiers, NULL));
    parameter->is_const |=
        (qualifiers & CL_KERNEL_ARG_TYPE_CONST) || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    return ANYDSL_OK;
}

static anydsl_status_t add_parameter(struct reader *reader, cl_kernel handle,
                                     struct opencl_kernel *kernel, cl_uint position)
{
    anydsl_parameter_t parameter = {0};
    if (reader->spirv)
        parameter = opencl_spirv_parameter(reader->spirv, kernel->name, position);
    TRY(read_parameter(reader, handle, position, &parameter));
    char name[OPENCL_MAX_TYPE_NAME] = "";
    TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_NAME, sizeof name - 1, name,
                    NULL));
    if (text_starts_with(name, OPENCL_BOOL_PREFIX)) {
        parameter.name = name + strlen(OPENCL_BOOL_PREFIX);
        parameter.type = ANYDSL_TYPE_BOOL;
    } else if (!parameter.name) {
        parameter.name = name;
    }
    return opencl_set_parameter(kernel, position, parameter);
}

static anydsl_status_t read_kernel(struct reader *reader, const char *name)
{
    cl_kernel handle = NULL;
    TRY(CL_CREATE(&handle, clCreateKernel, reader->program->handle, name));
    cl_uint count = 0;
    struct opencl_kernel *kernel = NULL;
    anydsl_status_t status =
        CL_STATUS(clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (status == ANYDSL_OK)
        status = opencl_add_kernel(reader->program, name, count, &kernel);
    for (cl_uint position = 0; status == ANYDSL_OK && position < count; position++)
        status = add_parameter(reader, handle, kernel, position);
    CL(clReleaseKernel, handle);
    return status;
}

/// Lists the kernels anew, with what the probe in `probed` tells, unless that is NULL.
static anydsl_status_t read_kernels(struct reader *reader, const struct text *names,
                                    cl_program probed)
{
    opencl_free_kernels(reader->program);
    reader->probe = NULL;
    if (probed)
        TRY(CL_CREATE(&reader->probe, clCreateKernel, probed, OPENCL_PROBE_NAME));
    anydsl_status_t status = ANYDSL_OK;
    FOR_EACH_STRING (name, names)
        if (status == ANYDSL_OK)
            status = read_kernel(reader, name);
    if (reader->probe)
        CL(clReleaseKernel, reader->probe);
    return status;
}

/// Without the probe's.
static anydsl_status_t list_names(cl_program handle, struct text *names, bool *has_probe)
{
    size_t size = 0;
    TRY(CL_STATUS(clGetProgramInfo, handle, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, NULL));
    if (size == 0)
        return ANYDSL_OK;
    TRY(CL_STATUS(clGetProgramInfo, handle, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
    char *list = calloc(size + 1, 1);
    if (!list)
        return fail_memory();
    const anydsl_status_t status =
        CL_STATUS(clGetProgramInfo, handle, CL_PROGRAM_KERNEL_NAMES, size, list, NULL);
    for (char *rest = list, *name = NULL; (name = strsep(&rest, "; "));)
        if (strcmp(name, OPENCL_PROBE_NAME) == 0)
            *has_probe = true;
        else if (name[0])
            text_append(names, name, strlen(name) + 1);
    free(list);
    TRY(status);
    return text_status(names);
}

/// Makes the source's own functions static, so that the compiler only parses them.
static anydsl_status_t build_probe_alone(const struct code *code, const char *source,
                                         const struct text *types, cl_program *handle)
{
    struct text text = {0};
    text_printf(&text,
                "#pragma clang diagnostic ignored \"-Weverything\"\n"
                "#pragma clang attribute push(__attribute__((internal_linkage)), apply_to=function)"
                "\n%s\n\n#pragma clang attribute pop",
                source);
    const anydsl_status_t status =
        text.failed ? fail_memory() : opencl_build_probe(code, text.data, types, handle);
    text_free(&text);
    return status;
}

/// Builds the source again, for types that were not guessed. If that fails, as for a pointer to an
/// incomplete type, the values still need their sizes. What fails even so stays unknown.
static anydsl_status_t probe_again(struct reader *reader, const char *source,
                                   const struct text *names)
{
    struct code code = *reader->code;
    code.log = NULL;
    cl_program probed = NULL;
    TRY(build_probe_alone(&code, source, &reader->types, &probed));
    if (!probed && reader->lacks_value)
        TRY(opencl_build_probe(&code, source, &reader->values, &probed));
    if (!probed)
        return ANYDSL_OK;
    bool has_probe = false;
    struct text ignored = {0};
    anydsl_status_t status = list_names(probed, &ignored, &has_probe);
    if (status == ANYDSL_OK && has_probe)
        status = read_kernels(reader, names, probed);
    text_free(&ignored);
    CL(clReleaseProgram, probed);
    return status;
}

anydsl_status_t opencl_read_signatures(const struct code *code, const char *source,
                                       const struct spirv_module *spirv,
                                       struct opencl_program *program)
{
    struct reader reader = {.code = code, .spirv = spirv, .program = program};
    struct text names = {0};
    bool has_probe = false;
    anydsl_status_t status = list_names(program->handle, &names, &has_probe);
    if (status == ANYDSL_OK)
        status = read_kernels(&reader, &names, has_probe ? program->handle : NULL);
    if (status == ANYDSL_OK && reader.lacks_type)
        status = probe_again(&reader, source, &names);
    text_free(&names);
    text_free(&reader.types);
    text_free(&reader.values);
    return status;
}
