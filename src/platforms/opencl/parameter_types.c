#include "platforms/opencl/parameter_types.h"

#include "formats/opencl_c.h"
#include "platforms/opencl/signature.h"

static anydsl_status_t ask(cl_program program, const struct code *source,
                           const struct launch *launch, struct parameter_type *types)
{
    cl_int error = CL_SUCCESS;
    cl_kernel handle = CL(clCreateKernel, program, launch->name, &error);
    TRY(opencl_check("clCreateKernel", error));
    for (cl_uint i = 0; i < launch->count && error == CL_SUCCESS; i++) {
        cl_kernel_arg_address_qualifier space = 0;
        error = CL(clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                   &space, NULL);
        types[i] = (struct parameter_type){
            .space = space == CL_KERNEL_ARG_ADDRESS_PRIVATE    ? SPACE_PRIVATE
                     : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? SPACE_CONSTANT
                                                               : SPACE_GLOBAL};
        if (error == CL_SUCCESS)
            error = CL(clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_TYPE_NAME,
                       sizeof types->name - 1, types[i].name, NULL);
    }
    CL(clReleaseKernel, handle);
    TRY(opencl_check("clGetKernelArgInfo", error));
    for (uint32_t i = 0; i < launch->count; i++)
        TRY(opencl_restore_space(source, types[i].name));
    return ANYDSL_OK;
}

static anydsl_status_t build(void *device, const struct code *source, cl_program *result)
{
    struct text text = {0};
    opencl_legalize_source(source->data, &text);
    const struct code code = {.directory = source->directory,
                              .flags = source->flags,
                              .path = source->path,
                              .device = device};
    const anydsl_status_t status =
        text.failed ? fail_memory() : opencl_build_source(&code, text.data, result);
    text_free(&text);
    return status;
}

anydsl_status_t opencl_parameter_types(void *device, const struct code *source,
                                       const struct launch *const *launches, uint32_t count,
                                       struct parameter_type *const *types)
{
    cl_program from_source = NULL;
    anydsl_status_t status = ANYDSL_OK;
    for (uint32_t i = 0; i < count && status == ANYDSL_OK; i++) {
        const struct opencl_kernel *kernel = launches[i]->kernel;
        if (ask(kernel->program, source, launches[i], types[i]) == ANYDSL_OK)
            continue;
        // Some drivers know the types only of a program that was built from source, and modules are
        // loaded from binaries.
        if (!from_source)
            status = build(device, source, &from_source);
        if (status == ANYDSL_OK)
            status = ask(from_source, source, launches[i], types[i]);
    }
    if (from_source)
        CL(clReleaseProgram, from_source);
    return status;
}
