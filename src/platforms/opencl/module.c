#include "platforms/opencl/module.h"

#include "base/name_index.h"
#include "base/numbers.h"
#include "platforms/opencl/binary.h"
#include "platforms/opencl/compile.h"
#include "platforms/opencl/signature.h"

#include <stdlib.h>
#include <string.h>

// What core would choose. A kernel that needs many registers may not run in a block of that size.
enum { USUAL_BLOCK_ITEMS = 256 };

struct opencl_module {
    struct opencl_device *device;
    struct opencl_program program; // A binary without kernels gives no handle.
    struct name_index *by_name;
    size_t variable_bytes; // Not 0 where the driver does not tell.
};

/// A driver may refuse a binary as late as this. Lacking some of the kernels is no refusal.
static anydsl_status_t try_a_kernel(const struct opencl_program *program)
{
    cl_kernel handle = NULL;
    cl_int error = CL_INVALID_KERNEL_NAME;
    for (const struct opencl_kernel *kernel = program->kernels;
         kernel && error == CL_INVALID_KERNEL_NAME; kernel = kernel->next)
        handle = CL(clCreateKernel, program->handle, kernel->name, &error);
    if (error == CL_SUCCESS)
        CL(clReleaseKernel, handle);
    return opencl_check("clCreateKernel", error);
}

static anydsl_status_t load_binary(struct opencl_module *module, const struct code *code)
{
    struct opencl_bytes binary;
    TRY(opencl_read_binary(code, &module->program, &binary));
    if (!module->program.kernels)
        return ANYDSL_OK;
    anydsl_status_t status =
        opencl_build_binary(module->device, binary.data, binary.size, &module->program.handle);
    if (status == ANYDSL_OK)
        status = try_a_kernel(&module->program);
    if (status != ANYDSL_OK && status != ANYDSL_OUT_OF_MEMORY)
        return fail(ANYDSL_INVALID_ARTIFACT, "the driver refuses the binary: %s", error_message());
    return status;
}

static anydsl_status_t load_source(struct opencl_module *module, struct code code)
{
    code.device = module->device;
    return opencl_build_code(&code, &module->program);
}

static anydsl_status_t load(struct opencl_module *module, const struct code *code)
{
    struct opencl_program *program = &module->program;
    TRY(code->format->needs_compile ? load_source(module, *code) : load_binary(module, code));
    for (struct opencl_kernel *kernel = program->kernels; kernel; kernel = kernel->next)
        TRY(name_index_add(&module->by_name, kernel->name, strlen(kernel->name), kernel));
    if (!program->handle || !module->device->allows_variables)
        return ANYDSL_OK;
    module->variable_bytes = SIZE_MAX;
    return CL_OPTIONAL(clGetProgramBuildInfo, program->handle, module->device->id,
                       CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof module->variable_bytes,
                       &module->variable_bytes, NULL);
}

anydsl_status_t opencl_load(void *device, const struct code *code, void **result)
{
    struct opencl_module *module = calloc(1, sizeof *module);
    if (!module)
        return fail_memory();
    module->device = device;
    const anydsl_status_t status = load(module, code);
    if (status == ANYDSL_OK)
        *result = module;
    else
        opencl_unload(module);
    return status;
}

void opencl_unload(void *loaded)
{
    struct opencl_module *module = loaded;
    name_index_free(module->by_name);
    opencl_free_program(&module->program);
    free(module);
}

anydsl_status_t opencl_list_functions(void *loaded, struct text *names)
{
    const struct opencl_module *module = loaded;
    for (const struct opencl_kernel *kernel = module->program.kernels; kernel;
         kernel = kernel->next)
        text_append(names, kernel->name, strlen(kernel->name) + 1);
    return text_status(names);
}

anydsl_status_t opencl_find_variable(void *module, const char *name, void **pointer, size_t *size)
{
    (void)module, (void)name, (void)pointer, (void)size;
    return fail(ANYDSL_UNSUPPORTED,
                "OpenCL gives no buffer for a program's variable: copy it with a kernel");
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
    TRY(opencl_bind_kernel(&module->program, kernel));

    cl_kernel handle = NULL;
    TRY(CL_CREATE(&handle, clCreateKernel, kernel->program, name));
    size_t required[3] = {0};
    cl_ulong shared_bytes = 0;
    size_t multiple = 0;
    size_t most_items = 0;
#define QUERY(name, result)                                                                        \
    CL(clGetKernelWorkGroupInfo, handle, module->device->id, name, sizeof(result), &(result), NULL)
    // The kernel's own limit on a block is left to the launch: some drivers state less than works.
    cl_int error = QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
    if (error == CL_SUCCESS)
        error = QUERY(CL_KERNEL_LOCAL_MEM_SIZE, shared_bytes);
    if (error == CL_SUCCESS)
        error = QUERY(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, multiple);
    if (error == CL_SUCCESS)
        error = QUERY(CL_KERNEL_WORK_GROUP_SIZE, most_items);
    const anydsl_status_t status = opencl_check_parameters(kernel, handle);
    CL(clReleaseKernel, handle);
    TRY(status);
    // NVIDIA's driver counts one byte for a kernel that has no local memory.
    shared_bytes = shared_bytes > 1 ? shared_bytes : 0;
    *info = (struct kernel_info){
        .kernel = kernel,
        .knows_parameters = true,
        .parameter_count = kernel->parameter_count,
        .parameters = kernel->parameters,
        .max_block_items = required[0] != 0 ? 0 : module->device->usual_block_items,
        .required_block = {(uint32_t)required[0], (uint32_t)required[1], (uint32_t)required[2]},
        .static_shared_bytes = (uint32_t)min_u64(shared_bytes, UINT32_MAX),
        .suggested_block_items = most_items < USUAL_BLOCK_ITEMS ? (uint32_t)most_items : 0,
        .block_multiple = (uint32_t)min_u64(multiple, UINT32_MAX),
    };
    return opencl_check("clGetKernelWorkGroupInfo", error);
}
