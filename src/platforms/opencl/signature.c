#include "platforms/opencl/signature.h"

#include "base/numbers.h"
#include "formats/headers.h"

#include <string.h>

/// No query gives the size of a user's type. So the source is built again with a probe for each: a
/// kernel whose required block has the type's size in x, and 2 in y for a sampler or a queue.
struct probes {
    struct text text;
    struct text parameters; // For each probe, the `anydsl_parameter_t *` that it is for.
};

struct reader {
    const struct code *code;
    const struct spirv_module *spirv; // NULL for OpenCL C.
    struct opencl_program *program;
    struct probes probes;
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

/// The size of a scalar or vector type of the language, or 0.
static uint32_t builtin_size(const char *type)
{
    static const struct {
        const char *name;
        uint32_t size;
    } scalars[] = {{"char", 1},  {"short", 2}, {"half", 2},  {"int", 4},
                   {"float", 4}, {"long", 8},  {"double", 8}};
    static const struct {
        const char *suffix;
        uint32_t lanes;
    } widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};

    if (text_starts_with(type, "unsigned "))
        type += strlen("unsigned ");
    else if (type[0] == 'u')
        type++;
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        size_t length = strlen(scalars[i].name);
        for (size_t j = 0; j < COUNT_OF(widths) && strncmp(type, scalars[i].name, length) == 0; j++)
            if (strcmp(type + length, widths[j].suffix) == 0)
                return scalars[i].size * widths[j].lanes;
    }
    return 0;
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

// Where OpenCL C has no queues, `queue_t` may be the user's own type.
static const char object_test[] =
    "\n\n#if !defined(__clang__)\n"
    "#define ANYDSL_IS_OBJECT(T) 0\n"
    "#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_device_enqueue)\n"
    "#define ANYDSL_IS_OBJECT(T) \\\n"
    "    (__builtin_types_compatible_p(T, sampler_t) | __builtin_types_compatible_p(T, queue_t))\n"
    "#else\n"
    "#define ANYDSL_IS_OBJECT(T) __builtin_types_compatible_p(T, sampler_t)\n"
    "#endif\n";

#define PROBE_NAME "anydsl_size_%zu"

static void add_probe(struct probes *probes, const char *type, anydsl_parameter_t *parameter)
{
    text_printf(&probes->text,
                "\n__attribute__((reqd_work_group_size(sizeof(%s), 1 + ANYDSL_IS_OBJECT(%s), 1)))"
                " __kernel void " PROBE_NAME "(void) {}",
                type, type, probes->parameters.size / sizeof(void *));
    text_append(&probes->parameters, &parameter, sizeof(void *));
}

static anydsl_status_t read_probe(const struct opencl_device *device, cl_program program,
                                  size_t number, anydsl_parameter_t *parameter)
{
    char name[sizeof PROBE_NAME + sizeof "18446744073709551615"];
    snprintf(name, sizeof name, PROBE_NAME, number);
    cl_int error = CL_SUCCESS;
    cl_kernel handle = CL(clCreateKernel, program, name, &error);
    if (!handle)
        return opencl_check_optional("clCreateKernel", error);
    size_t block[3] = {0};
    const anydsl_status_t status =
        CL_OPTIONAL(clGetKernelWorkGroupInfo, handle, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                    sizeof block, block, NULL);
    CL(clReleaseKernel, handle);
    parameter->size = block[1] == 2 ? OPENCL_OBJECT_SIZE : (uint32_t)block[0];
    return status;
}

/// Where the probes do not compile, the sizes stay unknown and the driver is left to check them.
static anydsl_status_t run_probes(const struct code *code, const struct probes *probes)
{
    TRY(text_status(&probes->text));
    TRY(text_status(&probes->parameters));
    anydsl_parameter_t **parameters = (anydsl_parameter_t **)probes->parameters.data;
    const size_t count = probes->parameters.size / sizeof(void *);
    if (count == 0)
        return ANYDSL_OK;
    cl_program program = NULL;
    anydsl_status_t status = opencl_build_source(code->device, code, probes->text.data, &program);
    if (status != ANYDSL_OK)
        return status == ANYDSL_COMPILE_FAILED ? ANYDSL_OK : status;
    for (size_t i = 0; status == ANYDSL_OK && i < count; i++)
        status = read_probe(code->device, program, i, parameters[i]);
    CL(clReleaseProgram, program);
    return status;
}

anydsl_parameter_t opencl_spirv_parameter(const struct spirv_module *module, const char *kernel,
                                          uint32_t position)
{
    const struct spirv_instruction type = spirv_find(
        module, spirv_operand(spirv_kernel_type(module, kernel), SPIRV_FIRST_PARAMETER + position));
    switch (type.opcode) {
    case OP_TYPE_POINTER:
    case OP_TYPE_UNTYPED_POINTER:
        // A struct by value. Its layout is the driver's choice, so the driver checks its size.
        if (spirv_operand(type, 1) == STORAGE_FUNCTION)
            return (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_ANY, .size = 0};
        if (spirv_operand(type, 1) == STORAGE_WORKGROUP)
            return (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_SHARED, .size = 0};
        // With a size, it also takes a buffer's handle as a value.
        return (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_POINTER, .size = sizeof(cl_mem)};
    case OP_TYPE_IMAGE:
    case OP_TYPE_SAMPLER:
    case OP_TYPE_SAMPLED_IMAGE:
    case OP_TYPE_QUEUE:
    case OP_TYPE_PIPE:
        return (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_VALUE, .size = OPENCL_OBJECT_SIZE};
    default:
        return (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_ANY, .size = spirv_size(module, type)};
    }
}

/// The driver's answer counts where it gives one, but it may miss an object that SPIR-V shows.
static anydsl_status_t read_parameter(struct reader *reader, cl_kernel handle, cl_uint position)
{
    struct opencl_kernel *kernel = reader->program->kernels;
    anydsl_parameter_t *parameter = &kernel->parameters[position];
    if (reader->spirv)
        *parameter = opencl_spirv_parameter(reader->spirv, kernel->name, position);
    cl_kernel_arg_address_qualifier space = 0;
    TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                    sizeof space, &space, NULL));
    if (space == 0 || parameter->size == OPENCL_OBJECT_SIZE)
        return ANYDSL_OK;
    char type[OPENCL_MAX_TYPE_NAME] = "";
    bool is_object = false;
    TRY(takes_object(handle, position, type, &is_object));
    if (is_object) {
        *parameter =
            (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_VALUE, .size = OPENCL_OBJECT_SIZE};
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        *parameter = (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_SHARED, .size = 0};
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        *parameter = (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_POINTER, .size = 0};
    } else {
        if (!reader->spirv)
            TRY(opencl_restore_space(reader->code, type));
        *parameter =
            (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_VALUE, .size = builtin_size(type)};
        if (!reader->spirv && parameter->size == 0 && type[0])
            add_probe(&reader->probes, type, parameter);
    }
    return ANYDSL_OK;
}

static anydsl_status_t read_kernel(struct reader *reader, const char *name)
{
    cl_kernel handle = NULL;
    TRY(CL_CREATE(&handle, clCreateKernel, reader->program->handle, name));
    cl_uint count = 0;
    anydsl_status_t status =
        CL_STATUS(clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (status == ANYDSL_OK)
        status = opencl_add_kernel(reader->program, name, count);
    for (cl_uint position = 0; status == ANYDSL_OK && position < count; position++)
        status = read_parameter(reader, handle, position);
    CL(clReleaseKernel, handle);
    return status;
}

anydsl_status_t opencl_read_signatures(const struct code *code, const char *source,
                                       const struct spirv_module *spirv,
                                       struct opencl_program *program)
{
    cl_program handle = program->handle;
    size_t size = 0;
    TRY(CL_STATUS(clGetProgramInfo, handle, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, NULL));
    if (size == 0)
        return ANYDSL_OK;
    TRY(CL_STATUS(clGetProgramInfo, handle, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
    char *names = calloc(size + 1, 1);
    if (!names)
        return fail_memory();
    struct reader reader = {.code = code, .spirv = spirv, .program = program};
    text_append_string(&reader.probes.text, source);
    text_append_string(&reader.probes.text, object_test);
    anydsl_status_t status =
        CL_STATUS(clGetProgramInfo, handle, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    for (char *rest = names, *name = NULL; status == ANYDSL_OK && (name = strsep(&rest, "; "));)
        if (name[0])
            status = read_kernel(&reader, name);
    if (status == ANYDSL_OK)
        status = run_probes(code, &reader.probes);
    text_free(&reader.probes.text);
    text_free(&reader.probes.parameters);
    free(names);
    return status;
}
