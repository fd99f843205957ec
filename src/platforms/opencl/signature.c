// What each kernel of a program takes. Some drivers check no argument's size, and read past it.
#include "base/numbers.h"
#include "platforms/opencl/opencl.h"
#include "platforms/wrapper/outline.h"

#include <stdio.h>
#include <string.h>

struct probes {
    const struct code *code; // NULL for SPIR-V, which gets no probes.
    struct text text;        // The source, and then the probes.
    struct outline outline;  // Read when a type's name needs it.
};

/// The length of the keyword that starts a type's name and runs into the next word, or 0.
static size_t joined_keyword(const char *type)
{
    static const char *const keywords[] = {"struct", "union", "enum", "unsigned", "signed"};
    for (size_t i = 0; i < COUNT_OF(keywords) && !strchr(type, ' '); i++)
        if (strncmp(type, keywords[i], strlen(keywords[i])) == 0)
            return strlen(keywords[i]);
    return 0;
}

void opencl_restore_space(const struct outline *outline, char type[OPENCL_MAX_TYPE_NAME])
{
    char name[OPENCL_MAX_TYPE_NAME];
    text_copy(name, sizeof name, type);
    name[strcspn(name, "*")] = '\0';
    const size_t keyword = joined_keyword(name);
    // A typedef may be called `structure`.
    if (keyword == 0 || outline_find(outline, name) || !outline_find(outline, name + keyword) ||
        strlen(type) + 1 == OPENCL_MAX_TYPE_NAME)
        return;
    memmove(type + keyword + 1, type + keyword, strlen(type + keyword) + 1);
    type[keyword] = ' ';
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

    if (strncmp(type, "unsigned ", strlen("unsigned ")) == 0)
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

static bool is_unsized_value(const struct parameter *parameter)
{
    return parameter->kind == PARAMETER_VALUE && parameter->size == 0;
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
        // A saved binary need not have the mark.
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

/// For a value of a type of the user's, appends a kernel that tells of it by its block size: the
/// type's size in x, and 2 in y for an object.
static anydsl_status_t read_parameter(cl_kernel handle, struct opencl_kernel *kernel,
                                      cl_uint position, struct probes *probes)
{
    struct parameter *parameter = &kernel->parameters[position];
    cl_kernel_arg_address_qualifier space = 0;
    TRY(CL_OPTIONAL(clGetKernelArgInfo, handle, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                    sizeof space, &space, NULL));
    if (space == 0)
        return ANYDSL_OK;
    char type[OPENCL_MAX_TYPE_NAME] = "";
    bool is_object = false;
    TRY(takes_object(handle, position, type, &is_object));
    if (is_object) {
        *parameter = (struct parameter){PARAMETER_VALUE, OPENCL_OBJECT_SIZE};
        return ANYDSL_OK;
    }
    if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        parameter->kind =
            space == CL_KERNEL_ARG_ADDRESS_LOCAL ? PARAMETER_SHARED : PARAMETER_POINTER;
        return ANYDSL_OK;
    }
    // A file that has no outline keeps its types' names as the driver gives them.
    if (probes->code && joined_keyword(type) > 0 && !probes->outline.source &&
        outline_read(probes->code, &probes->outline) == ANYDSL_OUT_OF_MEMORY)
        return ANYDSL_OUT_OF_MEMORY;
    opencl_restore_space(&probes->outline, type);
    *parameter = (struct parameter){PARAMETER_VALUE, builtin_size(type)};
    if (is_unsized_value(parameter) && type[0])
        text_printf(
            &probes->text,
            "\n__attribute__((reqd_work_group_size(sizeof(%s), 1 + ANYDSL_IS_OBJECT(%s), 1)))"
            " __kernel void anydsl_size_%u_%s(void) {}",
            type, type, position, kernel->name);
    return ANYDSL_OK;
}

anydsl_status_t opencl_add_kernel(const char *name, uint32_t parameter_count,
                                  struct opencl_kernel **kernels)
{
    static atomic_uint kernels_made;
    size_t parameters_size = parameter_count * sizeof(struct parameter);
    size_t name_size = strlen(name) + 1;
    struct opencl_kernel *kernel = calloc(1, sizeof *kernel + parameters_size + name_size);
    if (!kernel)
        return fail_memory();
    *kernel = (struct opencl_kernel){
        .next = *kernels,
        .index = kernels_made++,
        .parameter_count = parameter_count,
        .parameters = (struct parameter *)(kernel + 1),
        .name = memcpy((char *)(kernel + 1) + parameters_size, name, name_size),
    };
    *kernels = kernel;
    return ANYDSL_OK;
}

static anydsl_status_t read_kernel(cl_program program, const char *name, struct probes *probes,
                                   struct opencl_kernel **kernels)
{
    cl_int error = CL_SUCCESS;
    cl_kernel handle = CL(clCreateKernel, program, name, &error);
    TRY(opencl_check("clCreateKernel", error));
    cl_uint count = 0;
    anydsl_status_t status =
        CL_STATUS(clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (status == ANYDSL_OK)
        status = opencl_add_kernel(name, count, kernels);
    for (cl_uint position = 0; status == ANYDSL_OK && position < count; position++)
        status = read_parameter(handle, *kernels, position, probes);
    CL(clReleaseKernel, handle);
    return status;
}

static anydsl_status_t probe_size(const struct opencl_device *device, cl_program probes,
                                  struct opencl_kernel *kernel, uint32_t position)
{
    struct text name = {0};
    text_printf(&name, "anydsl_size_%u_%s", position, kernel->name);
    TRY(text_status(&name));
    cl_int error = CL_SUCCESS;
    cl_kernel handle = CL(clCreateKernel, probes, name.data, &error);
    text_free(&name);
    if (!handle)
        return opencl_check_optional("clCreateKernel", error);
    size_t block[3] = {0};
    anydsl_status_t status =
        CL_OPTIONAL(clGetKernelWorkGroupInfo, handle, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                    sizeof block, block, NULL);
    CL(clReleaseKernel, handle);
    kernel->parameters[position].size = block[1] == 2 ? OPENCL_OBJECT_SIZE : (uint32_t)block[0];
    return status;
}

/// Where the probes do not compile, the sizes stay unknown and the driver is left to check them.
static anydsl_status_t probe_sizes(const struct opencl_device *device, const struct code *code,
                                   const char *source, struct opencl_kernel *kernels)
{
    cl_program probes = NULL;
    anydsl_status_t status = opencl_build_source(device, code, source, &probes);
    if (status != ANYDSL_OK)
        return status == ANYDSL_COMPILE_FAILED ? ANYDSL_OK : status;
    for (struct opencl_kernel *kernel = kernels; kernel; kernel = kernel->next)
        for (uint32_t i = 0; status == ANYDSL_OK && i < kernel->parameter_count; i++)
            if (is_unsized_value(&kernel->parameters[i]))
                status = probe_size(device, probes, kernel, i);
    CL(clReleaseProgram, probes);
    return status;
}

/// The module tells what a typedef hides from the driver.
static anydsl_status_t mark_spirv_objects(const struct code *code, struct opencl_kernel *kernels)
{
    struct opencl_kernel *declared = NULL;
    anydsl_status_t status = opencl_read_spirv_signatures(code, &declared);
    for (const struct opencl_kernel *from = declared; from; from = from->next)
        for (uint32_t i = 0; i < from->parameter_count; i++)
            for (struct opencl_kernel *to = kernels;
                 to && from->parameters[i].size == OPENCL_OBJECT_SIZE; to = to->next)
                if (i < to->parameter_count && strcmp(from->name, to->name) == 0)
                    to->parameters[i] = from->parameters[i];
    opencl_free_signatures(declared);
    return status;
}

anydsl_status_t opencl_read_signatures(const struct opencl_device *device, cl_program program,
                                       const struct code *code, const char *source,
                                       struct opencl_kernel **kernels)
{
    size_t size = 0;
    TRY(CL_STATUS(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, NULL));
    if (size == 0)
        return ANYDSL_OK;
    TRY(CL_STATUS(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
    char *names = calloc(size + 1, 1);
    if (!names)
        return fail_memory();
    struct probes probes = {.code = source ? code : NULL};
    text_append_string(&probes.text, source ? source : "");
    text_append_string(&probes.text, object_test);
    const size_t source_size = probes.text.size;

    anydsl_status_t status =
        CL_STATUS(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    char *rest = NULL;
    for (char *name = strtok_r(names, "; ", &rest); name && status == ANYDSL_OK;
         name = strtok_r(NULL, "; ", &rest))
        status = read_kernel(program, name, &probes, kernels);
    if (status == ANYDSL_OK)
        status = text_status(&probes.text);
    if (status == ANYDSL_OK && source && probes.text.size > source_size)
        status = probe_sizes(device, code, probes.text.data, *kernels);
    if (status == ANYDSL_OK && !source)
        status = mark_spirv_objects(code, *kernels);
    text_free(&probes.text);
    outline_free(&probes.outline);
    free(names);
    return status;
}

void opencl_free_signatures(struct opencl_kernel *kernels)
{
    for (struct opencl_kernel *next = NULL; kernels; kernels = next) {
        next = kernels->next;
        free(kernels);
    }
}
