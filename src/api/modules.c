#include "api/report.h"
#include "core/life/open.h"
#include "core/module/handles.h"
#include "core/stream/stream.h"
#include "features/sequence/capture.h"

static anydsl_status_t load(int32_t dev, const anydsl_source_t *source, anydsl_module_t *out)
{
    if (!out)
        return fail_null("out");
    *out = 0;
    struct stream *stream = NULL;
    TRY(stream_get(dev, &stream));
    if (!source || !source->name)
        return fail_null(source ? "source->name" : "source");
    if (source->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the source's `next` must be NULL");
    return module_handle_load(stream_device(stream), source, out);
}

anydsl_status_t anydsl_load_module(int32_t dev, const anydsl_source_t *source, anydsl_module_t *out)
{
    return report_status(__func__, dev, load(dev, source, out));
}

anydsl_status_t anydsl_unload_module(anydsl_module_t module)
{
    return report_status(__func__, NO_DEVICE, module_handle_unload(module));
}

anydsl_status_t anydsl_get_function(anydsl_module_t module, const char *name,
                                    anydsl_function_t *out)
{
    if (out)
        *out = 0;
    return report_status(__func__, NO_DEVICE,
                         name && out ? function_handle_get(module, name, out)
                                     : fail_null(name ? "out" : "name"));
}

static anydsl_status_t get_variable(anydsl_module_t handle, const char *name, void **pointer,
                                    size_t *size)
{
    struct module *module = NULL;
    TRY(name ? module_handle_acquire(handle, &module) : fail_null("name"));
    const anydsl_status_t status = module_find_variable(module, name, pointer, size);
    module_release(module);
    return status;
}

anydsl_status_t anydsl_get_variable(anydsl_module_t module, const char *name, void **pointer,
                                    size_t *size)
{
    void *address = NULL;
    size_t bytes = 0;
    const anydsl_status_t status = get_variable(module, name, &address, &bytes);
    if (pointer)
        *pointer = status == ANYDSL_OK ? address : NULL;
    if (size)
        *size = status == ANYDSL_OK ? bytes : 0;
    return report_status(__func__, NO_DEVICE, status);
}

anydsl_status_t anydsl_enqueue_function(int32_t dev, anydsl_function_t function,
                                        const uint32_t grid[3], const uint32_t block[3],
                                        uint32_t shared_bytes, const anydsl_args_t *args)
{
    if (!grid)
        return report_status(__func__, dev, fail_null("grid"));
    anydsl_launch_t launch = {.shared_bytes = shared_bytes, .next = &function};
    memcpy(launch.grid, grid, sizeof launch.grid);
    if (block)
        memcpy(launch.block, block, sizeof launch.block);
    if (args)
        launch.args = *args;
    return report_status(__func__, dev, enqueue_or_capture_launch(dev, &launch));
}

static anydsl_status_t describe_module(anydsl_module_t handle, anydsl_module_info_t *info)
{
    struct module *module = NULL;
    TRY(info ? module_handle_acquire(handle, &module) : fail_null("info"));
    const anydsl_status_t status = module_describe(module, info);
    module_release(module);
    return status;
}

anydsl_status_t anydsl_describe_module(anydsl_module_t module, anydsl_module_info_t *info)
{
    return report_status(__func__, NO_DEVICE, describe_module(module, info));
}

static anydsl_status_t describe_function(anydsl_function_t handle, anydsl_function_info_t *info)
{
    const struct kernel *kernel = NULL;
    TRY(info ? function_handle_acquire(handle, &kernel) : fail_null("info"));
    kernel_describe(kernel, info);
    kernel_release(kernel);
    return ANYDSL_OK;
}

anydsl_status_t anydsl_describe_function(anydsl_function_t function, anydsl_function_info_t *info)
{
    return report_status(__func__, NO_DEVICE, describe_function(function, info));
}
