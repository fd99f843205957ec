#include "base/environment.h"
#include "base/numbers.h"
#include "platforms/opencl/opencl.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct opencl_module {
    const struct opencl_device *device;
    cl_program program;
    struct opencl_kernel *kernels;
};

static const char *common_options(void)
{
    return environment_flag("ANYDSL_FAST_MATH", true) ? "-cl-kernel-arg-info -cl-fast-relaxed-math"
                                                      : "-cl-kernel-arg-info";
}

void opencl_identify_compiler(const struct format *format, const char *target,
                              struct text *identity)
{
    (void)format, (void)target;
    text_append_string(identity, common_options());
}

static anydsl_status_t fail_with_log(const struct opencl_device *device, cl_program program,
                                     cl_int error)
{
    size_t size = 0;
    CL(clGetProgramBuildInfo, program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        CL(clGetProgramBuildInfo, program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    anydsl_status_t status = opencl_check("clBuildProgram", error);
    error_set("%s:\n%s", error_message(), log ? log : "");
    free(log);
    return status == ANYDSL_OUT_OF_MEMORY ? status : ANYDSL_COMPILE_FAILED;
}

/// Releases the program if it fails.
static anydsl_status_t build(const struct opencl_device *device, cl_program program,
                             const struct text *options)
{
    anydsl_status_t status = text_status(options);
    if (status == ANYDSL_OK) {
        cl_int error = CL(clBuildProgram, program, 1, &device->id, options->data, NULL, NULL);
        if (error != CL_SUCCESS)
            status = fail_with_log(device, program, error);
    }
    if (status != ANYDSL_OK)
        CL(clReleaseProgram, program);
    return status;
}

/// Drivers split their options at spaces and disagree about quotes, so an unusual folder is named
/// by a descriptor. Gives that for the caller to close, or -1.
static int add_include_option(const char *directory, struct text *options)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-";
    if (directory[strspn(directory, plain)] == '\0') {
        text_printf(options, " -I %s", directory);
        return -1;
    }
    int descriptor = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        text_printf(options, " -I /proc/self/fd/%d", descriptor);
    return descriptor;
}

/// Puts the folder's own name into the thread's message.
static void rename_descriptor(int descriptor, const char *directory)
{
    struct text alias = {0};
    struct text message = {0};
    text_printf(&alias, "/proc/self/fd/%d/", descriptor);
    const char *rest = error_message();
    for (const char *at = NULL; !alias.failed && (at = strstr(rest, alias.data));
         rest = at + alias.size)
        text_printf(&message, "%.*s%s/", (int)(at - rest), rest, directory);
    if (!message.failed)
        error_set("%s%s", text_string(&message), rest);
    text_free(&alias);
    text_free(&message);
}

anydsl_status_t opencl_build_source(const struct opencl_device *device, const struct code *code,
                                    const char *source, cl_program *program)
{
    cl_int error = CL_SUCCESS;
    *program = CL(clCreateProgramWithSource, device->context, 1, &source, NULL, &error);
    TRY(opencl_check("clCreateProgramWithSource", error));
    struct text options = {0};
    text_printf(&options, "%s %s", common_options(), device->language_option);
    int descriptor = add_include_option(code->directory, &options);
    text_printf(&options, " %s", code->flags);
    anydsl_status_t status = build(device, *program, &options);
    if (descriptor >= 0) {
        close(descriptor);
        if (status != ANYDSL_OK)
            rename_descriptor(descriptor, code->directory);
    }
    text_free(&options);
    return status;
}

static anydsl_status_t build_spirv(const struct opencl_device *device, const struct code *code,
                                   cl_program *program)
{
    static const uint32_t magic = 0x07230203;
    if (!device->takes_spirv)
        return fail(ANYDSL_UNSUPPORTED, "this device does not take SPIR-V (.spv): use a .cl file");
    if (code->size % sizeof magic != 0 || memcmp(code->data, &magic, sizeof magic) != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not SPIR-V, or is truncated");
    struct text repaired = {0};
    opencl_repair_spirv(code->data, code->size, &repaired);
    cl_int error = CL_OUT_OF_HOST_MEMORY;
    if (!repaired.failed)
        *program = CL(clCreateProgramWithIL, device->context, repaired.data, repaired.size, &error);
    text_free(&repaired);
    if (error == CL_INVALID_VALUE)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is damaged, or SPIR-V that the driver lacks");
    TRY(opencl_check("clCreateProgramWithIL", error));
    struct text options = {0};
    text_printf(&options, "%s %s", common_options(), code->flags);
    anydsl_status_t status = build(device, *program, &options);
    text_free(&options);
    return status;
}

static anydsl_status_t load(struct opencl_module *module, const struct code *code,
                            struct text *source)
{
    if (code->format == &opencl_formats[OPENCL_FORMAT_SPV]) {
        TRY(build_spirv(module->device, code, &module->program));
    } else {
        opencl_repair_source(code->data, source);
        TRY(text_status(source));
        TRY(opencl_build_source(module->device, code, source->data, &module->program));
    }
    anydsl_status_t status = opencl_read_signatures(module->device, module->program, code,
                                                    source->data, &module->kernels);
    if (status != ANYDSL_OK) {
        opencl_free_signatures(module->kernels);
        CL(clReleaseProgram, module->program);
    }
    return status;
}

anydsl_status_t opencl_load(void *device, const struct code *code, void **result)
{
    struct opencl_module *module = calloc(1, sizeof *module);
    if (!module)
        return fail_memory();
    module->device = device;
    struct text source = {0};
    anydsl_status_t status = load(module, code, &source);
    text_free(&source);
    if (status == ANYDSL_OK)
        *result = module;
    else
        free(module);
    return status;
}

anydsl_status_t opencl_lookup(void *loaded, const char *name, struct kernel_info *info)
{
    const struct opencl_module *module = loaded;
    struct opencl_kernel *kernel = module->kernels;
    while (kernel && strcmp(kernel->name, name) != 0)
        kernel = kernel->next;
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
    CL(clReleaseKernel, handle);
    *info = (struct kernel_info){
        .kernel = kernel,
        .knows_parameters = true,
        .parameter_count = kernel->parameter_count,
        .parameters = kernel->parameters,
        .required_block = {(uint32_t)required[0], (uint32_t)required[1], (uint32_t)required[2]},
        .static_shared_bytes = (uint32_t)min_u64(shared_bytes, UINT32_MAX),
    };
    return opencl_check("clGetKernelWorkGroupInfo", error);
}
