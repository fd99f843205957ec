#include "platforms/opencl/compile.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "formats/c_include.h"
#include "platforms/opencl/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool wants_fast_math(void)
{
    return environment_flag("ANYDSL_FAST_MATH", false);
}

/// Unless it is told otherwise, OpenCL lets float division and square roots be off by several bits.
static anydsl_status_t add_common_options(const struct opencl_device *device, struct text *options)
{
    cl_device_fp_config floats = 0;
    TRY(CL_STATUS(clGetDeviceInfo, device->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats,
                  NULL));
    text_append_string(options, "-cl-kernel-arg-info");
    if (wants_fast_math())
        text_append_string(options, " -cl-fast-relaxed-math");
    else if (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        text_append_string(options, " -cl-fp32-correctly-rounded-divide-sqrt");
    return ANYDSL_OK;
}

void opencl_identify_compiler(const struct format *format, const char *target,
                              struct text *identity)
{
    (void)format, (void)target;
    text_append_string(identity, wants_fast_math() ? "fast math\n" : "IEEE\n");
    opencl_describe_environment(identity);
}

static anydsl_status_t check_compiler(const struct opencl_device *device)
{
    if (!opencl_compiler_is_gone(device))
        return ANYDSL_OK;
    return fail(ANYDSL_UNSUPPORTED,
                "the driver's compiler is gone, as the process is exiting: launch the kernel "
                "once before, or register the atexit handler after the first use of OpenCL");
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

anydsl_status_t opencl_build(const struct opencl_device *device, cl_program program,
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
static int name_plainly(const char *directory, struct text *name)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-";
    // A driver would seek a relative path beside its own copy of the source first.
    char absolute[PATH_MAX];
    if (directory[0] != '/' && realpath(directory, absolute))
        directory = absolute;
    else if (directory[0] != '/' && errno == ENOMEM)
        name->failed = true;
    int descriptor = directory[strspn(directory, plain)] == '\0'
                         ? -1
                         : open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        text_printf(name, "/proc/self/fd/%d", descriptor);
    else
        text_append_string(name, directory[strspn(directory, plain)] ? "." : directory);
    return descriptor;
}

/// Drivers look in the current directory first, so a file beside the kernel gets its whole path.
static void pin_includes(const char *source, const char *folder, struct text *pinned)
{
    const char *copied = source;
    struct c_include include;
    for (struct c_token token = c_include_start(source); c_include_next(&token, &include);) {
        char path[PATH_MAX];
        struct stat info;
        if (include.name && include.name[0] != '/' &&
            path_format(path, "%s/%.*s", folder, include.length, include.name) &&
            stat(path, &info) == 0 && !S_ISDIR(info.st_mode)) {
            text_printf(pinned, "%.*s%s/", (int)(include.name - copied), copied, folder);
            copied = include.name;
        }
    }
    text_append_string(pinned, copied);
}

/// Puts the user's own names into the thread's message. Oclgrind ignores the `#line` at the top.
static void translate_log(const struct code *code, const struct text *folder)
{
    static const char unnamed[] = "\ninput.cl:";
    struct text message = {0};
    for (const char *at = error_message(); *at;) {
        if (strncmp(at, folder->data, folder->size) == 0 && at[folder->size] == '/') {
            text_append_string(&message, code->directory);
            at += folder->size;
        } else if (strncmp(at, unnamed, strlen(unnamed)) == 0) {
            char *end = NULL;
            long line = strtol(at + strlen(unnamed), &end, 10);
            text_printf(&message, "\n%s:%ld", code->path, line - 1);
            at = end;
        } else {
            text_append(&message, at++, 1);
        }
    }
    if (!message.failed)
        error_set("%s", text_string(&message));
    text_free(&message);
}

static anydsl_status_t build_text(const struct opencl_device *device, const struct text *source,
                                  const struct text *options, cl_program *program)
{
    TRY(text_status(source));
    const char *text = source->data;
    cl_int error = CL_SUCCESS;
    *program = CL(clCreateProgramWithSource, device->context, 1, &text, NULL, &error);
    TRY(opencl_check("clCreateProgramWithSource", error));
    return opencl_build(device, *program, options);
}

anydsl_status_t opencl_build_source(const struct opencl_device *device, const struct code *code,
                                    const char *source, cl_program *program)
{
    struct text folder = {0};
    struct text pinned = {0};
    struct text options = {0};
    TRY(add_common_options(device, &options));
    const int descriptor = name_plainly(code->directory, &folder);
    pin_includes(source, text_string(&folder), &pinned);
    text_printf(&options, " %s", device->language_option);
    // Drivers keep caches too, whose keys have the options in them.
    if (strstr(source, "include") || strstr(code->flags, "include") ||
        c_has_hidden_inputs(source)) {
        text_printf(&options, " -I %s", text_string(&folder));
        // NVIDIA's leaves the headers out of its key, and would miss a change of one.
        text_printf(&pinned, "\n\n// %d %" PRIu64 "\n", (int)getpid(), clock_ns());
    }
    text_printf(&options, " %s", code->flags);

    anydsl_status_t status =
        folder.failed ? fail_memory() : build_text(device, &pinned, &options, program);
    if (status == ANYDSL_COMPILE_FAILED)
        translate_log(code, &folder);
    if (descriptor >= 0)
        close(descriptor);
    text_free(&folder);
    text_free(&pinned);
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
    if (device->has_wide_bools)
        TRY(opencl_refuse_stored_bools(code));
    struct text unsized = {0};
    struct text repaired = {0};
    opencl_repair_spirv(code->data, code->size, &unsized);
    opencl_widen_spirv_bools(text_string(&unsized), unsized.size, &repaired);
    repaired.failed |= unsized.failed;
    text_free(&unsized);
    cl_int error = CL_OUT_OF_HOST_MEMORY;
    if (!repaired.failed)
        *program = CL(clCreateProgramWithIL, device->context, repaired.data, repaired.size, &error);
    text_free(&repaired);
    if (error == CL_INVALID_VALUE)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is damaged, or SPIR-V that the driver lacks");
    TRY(opencl_check("clCreateProgramWithIL", error));
    struct text options = {0};
    anydsl_status_t status = add_common_options(device, &options);
    text_printf(&options, " %s", code->flags);
    if (status == ANYDSL_OK)
        status = opencl_build(device, *program, &options);
    else
        CL(clReleaseProgram, *program);
    text_free(&options);
    return status;
}

static anydsl_status_t build_either(const struct code *code, struct text *source,
                                    cl_program *program)
{
    if (code->format == &opencl_formats[OPENCL_FORMAT_SPV])
        return build_spirv(code->device, code, program);
    opencl_repair_source(code->data, source);
    TRY(text_status(source));
    return opencl_build_source(code->device, code, source->data, program);
}

static bool lacks_a_parameter(const struct opencl_kernel *kernels)
{
    for (const struct opencl_kernel *kernel = kernels; kernel; kernel = kernel->next)
        for (uint32_t i = 0; i < kernel->parameter_count; i++)
            if (kernel->parameters[i].kind == PARAMETER_ANY)
                return true;
    return false;
}

anydsl_status_t opencl_build_code(const struct code *code, cl_program *program,
                                  struct opencl_kernel **kernels)
{
    TRY(check_compiler(code->device));
    struct text source = {0};
    anydsl_status_t status = build_either(code, &source, program);
    if (status == ANYDSL_OK) {
        status = opencl_read_signatures(code->device, *program, code, source.data, kernels);
        if (status == ANYDSL_OK && !source.data && lacks_a_parameter(*kernels)) {
            opencl_free_signatures(*kernels);
            *kernels = NULL;
            status = opencl_read_spirv_signatures(code, kernels);
        }
        if (status != ANYDSL_OK)
            CL(clReleaseProgram, *program);
    }
    text_free(&source);
    return status;
}

anydsl_status_t opencl_compile(const struct code *code, const char *target, struct text *binary,
                               const struct format **binary_format)
{
    (void)target;
    *binary_format = &opencl_formats[OPENCL_FORMAT_CLBIN];
    cl_program program = NULL;
    struct opencl_kernel *kernels = NULL;
    anydsl_status_t status = opencl_build_code(code, &program, &kernels);
    if (status == ANYDSL_OK) {
        status = opencl_write_binary(program, kernels, binary);
        CL(clReleaseProgram, program);
    }
    opencl_free_signatures(kernels);
    return status;
}
