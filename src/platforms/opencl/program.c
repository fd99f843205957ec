#include "platforms/opencl/program.h"

#include "base/file.h"
#include "base/process.h"
#include "formats/c_include.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"
#include "platforms/opencl/options.h"

#include <inttypes.h>
#include <utlist.h>

anydsl_status_t opencl_add_kernel(struct opencl_program *program, const char *name,
                                  uint32_t parameter_count, struct opencl_kernel **result)
{
    const size_t name_size = strlen(name) + 1;
    struct opencl_kernel *kernel = *result =
        calloc(1, sizeof *kernel + parameter_count * sizeof(anydsl_parameter_t) + name_size);
    if (!kernel)
        return fail_memory();
    kernel->name = memcpy(&kernel->parameters[parameter_count], name, name_size);
    kernel->parameter_count = parameter_count;
    DL_APPEND(program->kernels, kernel);
    return ANYDSL_OK;
}

anydsl_status_t opencl_set_parameter(struct opencl_kernel *kernel, uint32_t position,
                                     anydsl_parameter_t parameter)
{
    parameter.name = strdup(parameter.name ? parameter.name : "");
    kernel->parameters[position] = parameter;
    return parameter.name ? ANYDSL_OK : fail_memory();
}

void opencl_free_kernels(struct opencl_program *program)
{
    for (struct opencl_kernel *kernel = NULL; (kernel = program->kernels); free(kernel)) {
        program->kernels = kernel->next;
        if (kernel->objects)
            opencl_drop_object_list(kernel->objects);
        for (uint32_t i = 0; i < kernel->parameter_count; i++)
            free((char *)kernel->parameters[i].name);
    }
}

void opencl_free_program(struct opencl_program *program)
{
    opencl_free_kernels(program);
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

/// `code` is NULL for a binary.
static void append_log(const struct opencl_device *device, cl_program handle,
                       const struct code *code, const struct opencl_options *options,
                       struct text *translated)
{
    size_t size = 0;
    CL(clGetProgramBuildInfo, handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    translated->failed |= !log;
    if (!log)
        return;
    CL(clGetProgramBuildInfo, handle, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (code)
        opencl_translate_log(options, code, log, translated);
    else
        text_append_string(translated, log);
    free(log);
}

static anydsl_status_t build(const struct opencl_device *device, cl_program *handle,
                             const struct code *code, const struct opencl_options *options)
{
    anydsl_status_t status =
        CL_STATUS(clBuildProgram, *handle, 1, &device->id, options->words.data, NULL, NULL);
    struct text log = {0};
    if (status != ANYDSL_OK || (code && code->log))
        append_log(device, *handle, code, options, &log);
    if (status != ANYDSL_OK) {
        error_set("%s:\n%s", error_message(), text_string(&log));
        CL(clReleaseProgram, *handle);
        *handle = NULL;
        status =
            status == ANYDSL_OUT_OF_MEMORY ? status : compiler_failure_status(text_string(&log));
    } else if (code && code->log) {
        code->log->failed |= log.failed;
        // Some drivers report on their progress even if all is well.
        if (strcasestr(text_string(&log), "warning"))
            text_append_string(code->log, log.data);
    }
    text_free(&log);
    return status;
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

static anydsl_status_t create_from_source(const struct code *code, const char *source,
                                          const struct opencl_options *options, cl_program *handle)
{
    const struct opencl_device *device = code->device;
    struct text text = {0};
    text_append_string(&text, text_string(&options->definitions));
    if (options->folder) {
        pin_includes(source, options->folder, &text);
        // NVIDIA's driver leaves the headers out of its cache's key, and would miss a change of
        // one.
        text_printf(&text, "\n\n// %u %" PRIu64 "\n", os_process_id(), clock_ns());
    } else {
        text_append_string(&text, source);
    }
    const char *data = text.data;
    const anydsl_status_t status =
        text.failed ? fail_memory()
                    : CL_CREATE(handle, clCreateProgramWithSource, device->context, 1, &data, NULL);
    text_free(&text);
    return status;
}

anydsl_status_t opencl_build_source(const struct code *code, const char *source, cl_program *handle)
{
    struct opencl_options options = {0};
    anydsl_status_t status = opencl_make_options(code, source, &options);
    if (status == ANYDSL_OK)
        status = create_from_source(code, source, &options, handle);
    if (status == ANYDSL_OK)
        status = build(code->device, handle, code, &options);
    opencl_free_options(&options);
    return status;
}

static anydsl_status_t create_from_spirv(const struct opencl_device *device,
                                         const struct text *spirv, cl_program *handle)
{
    TRY(text_status(spirv));
    cl_int error = CL_SUCCESS;
    *handle = CL(clCreateProgramWithIL, device->context, spirv->data, spirv->size, &error);
    if (error == CL_INVALID_VALUE)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is damaged, or SPIR-V that the driver lacks");
    return opencl_check("clCreateProgramWithIL", error);
}

anydsl_status_t opencl_build_spirv(const struct code *code, const struct text *spirv,
                                   cl_program *handle)
{
    struct opencl_options options = {0};
    anydsl_status_t status = opencl_make_options(code, NULL, &options);
    if (status == ANYDSL_OK)
        status = create_from_spirv(code->device, spirv, handle);
    if (status == ANYDSL_OK)
        status = build(code->device, handle, code, &options);
    opencl_free_options(&options);
    return status;
}

anydsl_status_t opencl_build_binary(const struct opencl_device *device, const void *data,
                                    size_t size, cl_program *handle)
{
    const unsigned char *bytes = data;
    TRY(CL_CREATE(handle, clCreateProgramWithBinary, device->context, 1, &device->id, &size, &bytes,
                  NULL));
    // A binary may be built only with no options, or with exactly those that it was made with.
    return build(device, handle, NULL, &(struct opencl_options){0});
}
