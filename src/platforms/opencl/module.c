#include "base/name_index.h"
#include "base/numbers.h"
#include "platforms/opencl/compile.h"

#include <string.h>

struct opencl_module {
    const struct opencl_device *device;
    cl_program program;
    struct opencl_kernel *kernels;
    struct name_index *by_name;
    size_t variable_bytes; // Not 0 where the driver does not tell.
};

static anydsl_status_t measure_variables(struct opencl_module *module)
{
    if (!module->device->allows_variables)
        return ANYDSL_OK;
    module->variable_bytes = SIZE_MAX;
    return CL_OPTIONAL(clGetProgramBuildInfo, module->program, module->device->id,
                       CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof module->variable_bytes,
                       &module->variable_bytes, NULL);
}

static anydsl_status_t build_from_binary(struct opencl_module *module, struct opencl_bytes binary)
{
    const struct opencl_device *device = module->device;
    const unsigned char *data = (const unsigned char *)binary.data;
    cl_int error = CL_SUCCESS;
    module->program = CL(clCreateProgramWithBinary, device->context, 1, &device->id, &binary.size,
                         &data, NULL, &error);
    TRY(opencl_check("clCreateProgramWithBinary", error));
    // A binary may be built only with no options, or with exactly those that it was made with.
    TRY(opencl_build(device, module->program, &(struct text){0}));
    // A driver may also refuse it as late as this. One kernel that it lacks is no refusal.
    cl_kernel kernel = NULL;
    error = CL_INVALID_KERNEL_NAME;
    for (const struct opencl_kernel *listed = module->kernels;
         listed && error == CL_INVALID_KERNEL_NAME; listed = listed->next)
        kernel = CL(clCreateKernel, module->program, listed->name, &error);
    if (error == CL_SUCCESS)
        CL(clReleaseKernel, kernel);
    else
        CL(clReleaseProgram, module->program);
    return opencl_check("clCreateKernel", error);
}

/// A binary with no kernels gives no program.
static anydsl_status_t make_program(struct opencl_module *module, const struct code *code)
{
    if (code->format->needs_compile)
        return opencl_build_code(code, &module->program, &module->kernels);
    struct opencl_bytes binary;
    TRY(opencl_read_binary(code, &module->kernels, &binary));
    const anydsl_status_t status = module->kernels ? build_from_binary(module, binary) : ANYDSL_OK;
    if (status != ANYDSL_OK && status != ANYDSL_OUT_OF_MEMORY)
        return fail(ANYDSL_INVALID_ARTIFACT, "the driver refuses the binary: %s", error_message());
    return status;
}

static anydsl_status_t load(struct opencl_module *module, const struct code *code)
{
    TRY(make_program(module, code));
    if (!module->program)
        return ANYDSL_OK;
    anydsl_status_t status = measure_variables(module);
    for (struct opencl_kernel *kernel = module->kernels; kernel && status == ANYDSL_OK;
         kernel = kernel->next) {
        kernel->program = module->program;
        status = name_index_add(&module->by_name, kernel->name, strlen(kernel->name), kernel);
    }
    if (status != ANYDSL_OK)
        CL(clReleaseProgram, module->program);
    return status;
}

anydsl_status_t opencl_load(void *device, const struct code *code, void **result)
{
    struct opencl_module *module = calloc(1, sizeof *module);
    if (!module)
        return fail_memory();
    module->device = device;
    anydsl_status_t status = load(module, code);
    if (status == ANYDSL_OK) {
        *result = module;
    } else {
        name_index_free(module->by_name);
        opencl_free_signatures(module->kernels);
        free(module);
    }
    return status;
}

bool opencl_has_variables(void *loaded, const struct code *code)
{
    (void)code;
    const struct opencl_module *module = loaded;
    return module->variable_bytes > 0;
}

anydsl_status_t opencl_lookup(void *loaded, const char *name, struct kernel_info *info)
{
    const struct opencl_module *module = loaded;
    struct opencl_kernel *kernel = name_index_find(module->by_name, name, strlen(name));
    if (!kernel)
        return fail(ANYDSL_NOT_FOUND, "the program has no such kernel");

    cl_int error = CL_SUCCESS;
    cl_kernel handle = CL(clCreateKernel, module->program, name, &error);
    TRY(opencl_check("clCreateKernel", error));
    size_t required[3] = {0};
    cl_ulong shared_bytes = 0;
#define QUERY(name, result)                                                                        \
    CL(clGetKernelWorkGroupInfo, handle, module->device->id, name, sizeof(result), &(result), NULL)
    // The kernel's own limit on a block is left to the launch: some drivers state less than works.
    error = QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
    if (error == CL_SUCCESS)
        error = QUERY(CL_KERNEL_LOCAL_MEM_SIZE, shared_bytes);
    const anydsl_status_t status = opencl_check_parameters(kernel, handle);
    CL(clReleaseKernel, handle);
    TRY(status);
    // The figure includes what the driver itself needs, which on NVIDIA's is a byte for any kernel,
    // padded to the alignment of the kernel's own variables.
    shared_bytes = shared_bytes > 1 ? shared_bytes : 0;
    *info = (struct kernel_info){
        .kernel = kernel,
        .knows_parameters = true,
        .parameter_count = kernel->parameter_count,
        .parameters = kernel->parameters,
        .max_block_items = required[0] != 0 ? 0 : module->device->usual_block_items,
        .required_block = {(uint32_t)required[0], (uint32_t)required[1], (uint32_t)required[2]},
        .static_shared_bytes = (uint32_t)min_u64(shared_bytes, UINT32_MAX),
    };
    return opencl_check("clGetKernelWorkGroupInfo", error);
}
