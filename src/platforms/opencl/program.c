#include "platforms/opencl/program.h"

#include "base/environment.h"
#include "base/file.h"
#include "formats/c_include.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"

#include <inttypes.h>

anydsl_status_t opencl_add_kernel(struct opencl_program *program, const char *name,
                                  uint32_t parameter_count)
{
    const size_t name_size = strlen(name) + 1;
    struct opencl_kernel *kernel =
        calloc(1, sizeof *kernel + parameter_count * sizeof(anydsl_parameter_t) + name_size);
    if (!kernel)
        return fail_memory();
    kernel->next = program->kernels;
    kernel->name = memcpy(&kernel->parameters[parameter_count], name, name_size);
    kernel->parameter_count = parameter_count;
    program->kernels = kernel;
    return ANYDSL_OK;
}

void opencl_free_program(struct opencl_program *program)
{
    for (struct opencl_kernel *next = NULL; program->kernels; program->kernels = next) {
        next = program->kernels->next;
        if (program->kernels->objects)
            opencl_drop_object_list(program->kernels->objects);
        free(program->kernels);
    }
    if (program->handle)
        CL(clReleaseProgram, program->handle);
}

anydsl_status_t opencl_bind_kernel(const struct opencl_program *program,
                                   struct opencl_kernel *kernel)
{
    if (kernel->objects)
        return ANYDSL_OK;
    kernel->program = program->handle;
    return opencl_take_object_list(&kernel->objects);
}

bool opencl_wants_fast_math(void)
{
    return environment_flag("ANYDSL_FAST_MATH", false);
}

/// Unless it is told otherwise, OpenCL lets float division and square roots be off by several bits.
static void add_common_options(const struct opencl_device *device, struct text *options)
{
    text_append_string(options, "-cl-kernel-arg-info");
    if (opencl_wants_fast_math())
        text_append_string(options, " -cl-fast-relaxed-math");
    else if (device->rounds_correctly)
        text_append_string(options, " -cl-fp32-correctly-rounded-divide-sqrt");
}

/// What a build of OpenCL C was told in place of the user's own names.
struct aliases {
    const struct code *code;
    const char *folder;
};

/// Puts the user's names into a compiler's log. Oclgrind ignores the `#line` at the top.
static void translate_log(const char *log, const struct aliases *aliases, struct text *translated)
{
    static const char unnamed[] = "input.cl:";
    const size_t length = strlen(aliases->folder);
    for (const char *at = log; *at;) {
        if (text_starts_with(at, aliases->folder) && at[length] == '/') {
            text_append_string(translated, aliases->code->directory);
            at += length;
        } else if ((at == log || at[-1] == '\n') && text_starts_with(at, unnamed)) {
            char *end = NULL;
            const long line = strtol(at + strlen(unnamed), &end, 10);
            text_printf(translated, "%s:%ld", aliases->code->path, line - 1);
            at = end;
        } else {
            text_append(translated, at++, 1);
        }
    }
}

static void add_log_to_message(const struct opencl_device *device, cl_program handle,
                               const struct aliases *aliases)
{
    size_t size = 0;
    CL(clGetProgramBuildInfo, handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return;
    CL(clGetProgramBuildInfo, handle, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    struct text translated = {0};
    if (aliases)
        translate_log(log, aliases, &translated);
    error_set("%s:\n%s", error_message(),
              aliases && !translated.failed ? text_string(&translated) : log);
    text_free(&translated);
    free(log);
}

static anydsl_status_t build(const struct opencl_device *device, cl_program *handle,
                             const char *options, const struct aliases *aliases)
{
    const anydsl_status_t status =
        CL_STATUS(clBuildProgram, *handle, 1, &device->id, options, NULL, NULL);
    if (status == ANYDSL_OK)
        return ANYDSL_OK;
    add_log_to_message(device, *handle, aliases);
    CL(clReleaseProgram, *handle);
    *handle = NULL;
    return status == ANYDSL_OUT_OF_MEMORY ? status : ANYDSL_COMPILE_FAILED;
}

/// The name of a kernel's folder for a driver.
struct folder {
    char name[PATH_MAX];
    bool has_alias;
    os_file_t alias;
};

/// Drivers split their options at spaces and disagree about quotes, so an unusual folder gets an
/// alias. They would seek a relative one beside their own copy of the source first.
static anydsl_status_t name_folder(const char *path, struct folder *folder)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-";
    char absolute[PATH_MAX];
    const int error = path_is_absolute(path) ? -1 : os_path_real(path, absolute);
    if (error == ENOMEM)
        return fail_memory();
    path = error == 0 ? absolute : path;
    const bool is_plain = path[strspn(path, plain)] == '\0';
    folder->has_alias = !is_plain && os_file_open_alias(path, folder->name, &folder->alias) == 0;
    if (!folder->has_alias)
        text_copy(folder->name, sizeof folder->name, is_plain ? path : ".");
    return ANYDSL_OK;
}

/// Drivers look in the current directory first, so a file beside the kernel gets its whole path.
static void pin_includes(const char *source, const char *folder, struct text *pinned)
{
    const char *copied = source;
    struct c_include include;
    for (struct c_token token = c_include_start(source); c_include_next(&token, &include);) {
        char path[PATH_MAX];
        struct file_info info;
        if (include.name && !path_is_absolute(include.name) &&
            path_format(path, "%s/%.*s", folder, include.length, include.name) &&
            os_file_info(path, &info) == 0 && info.kind != FILE_FOLDER) {
            text_printf(pinned, "%.*s%s/", (int)(include.name - copied), copied, folder);
            copied = include.name;
        }
    }
    text_append_string(pinned, copied);
}

anydsl_status_t opencl_build_source(const struct opencl_device *device, const struct code *code,
                                    const char *source, cl_program *handle)
{
    struct folder folder;
    TRY(name_folder(code->directory, &folder));
    struct text pinned = {0};
    struct text options = {0};
    pin_includes(source, folder.name, &pinned);
    add_common_options(device, &options);
    text_printf(&options, " %s", device->language_option);
    // Drivers keep caches too, whose keys have the options in them.
    if (strstr(source, "include") || strstr(code->flags, "include") ||
        c_has_hidden_inputs(source)) {
        text_printf(&options, " -I %s", folder.name);
        // NVIDIA's leaves the headers out of its key, and would miss a change of one.
        text_printf(&pinned, "\n\n// %u %" PRIu64 "\n", os_process_id(), clock_ns());
    }
    text_printf(&options, " %s", code->flags);

    const char *text = pinned.data;
    anydsl_status_t status =
        pinned.failed || options.failed
            ? fail_memory()
            : CL_CREATE(handle, clCreateProgramWithSource, device->context, 1, &text, NULL);
    if (status == ANYDSL_OK)
        status = build(device, handle, options.data, &(struct aliases){code, folder.name});
    if (folder.has_alias)
        os_file_close(folder.alias);
    text_free(&pinned);
    text_free(&options);
    return status;
}

anydsl_status_t opencl_build_spirv(const struct opencl_device *device, const struct code *code,
                                   const struct text *spirv, cl_program *handle)
{
    struct text options = {0};
    add_common_options(device, &options);
    text_printf(&options, " %s", code->flags);
    cl_int error = CL_OUT_OF_HOST_MEMORY;
    if (!spirv->failed && !options.failed)
        *handle = CL(clCreateProgramWithIL, device->context, spirv->data, spirv->size, &error);
    anydsl_status_t status = opencl_check("clCreateProgramWithIL", error);
    if (error == CL_INVALID_VALUE)
        status = fail(ANYDSL_INVALID_ARTIFACT, "it is damaged, or SPIR-V that the driver lacks");
    if (status == ANYDSL_OK)
        status = build(device, handle, options.data, NULL);
    text_free(&options);
    return status;
}

anydsl_status_t opencl_build_binary(const struct opencl_device *device, const void *data,
                                    size_t size, cl_program *handle)
{
    const unsigned char *bytes = data;
    TRY(CL_CREATE(handle, clCreateProgramWithBinary, device->context, 1, &device->id, &size, &bytes,
                  NULL));
    // A binary may be built only with no options, or with exactly those that it was made with.
    return build(device, handle, NULL, NULL);
}
