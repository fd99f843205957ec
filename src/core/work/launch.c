#include "core/work/launch.h"

#include "base/diagnostic.h"
#include "core/module/files.h"
#include "core/module/handles.h"
#include "core/stream/retire.h"
#include "core/stream/stream.h"
#include "core/work/launch_check.h"
#include "core/work/launch_defaults.h"

/// The kernel's kept layout for these arguments, or NULL.
static struct layout *find_layout(const struct kernel *kernel, const anydsl_args_t *args)
{
    for (size_t i = 0; i < KEPT_LAYOUTS; i++) {
        struct layout *layout = kernel->layouts[i];
        if (!layout || layout_has_arguments(layout, args))
            return layout;
    }
    return NULL;
}

/// False if the kernel has no room for it.
static bool keep_layout(const struct kernel *kernel, struct layout *layout)
{
    _Atomic(struct layout *) *kept = ((struct kernel *)kernel)->layouts;
    for (size_t i = 0; i < KEPT_LAYOUTS; i++)
        if (atomic_compare_exchange_strong(&kept[i], &(struct layout *){NULL}, layout))
            return true;
    return false;
}

static anydsl_status_t store(struct stream *stream, const struct kernel *kernel,
                             const struct layout *layout, const anydsl_launch_t *launch,
                             struct command **command)
{
    TRY(stream_extend(stream, layout_storage(layout), command));
    launch_describe(kernel, launch, *command);
    return layout_copy_arguments(layout, launch->args.data, *command, stream_pointers(stream));
}

/// For a launch that differs from those that the kernel has had. `layout` has its arguments, or is
/// NULL.
__attribute__((noinline)) static anydsl_status_t
check_and_store(struct stream *stream, const struct kernel *kernel, struct layout *layout,
                const anydsl_launch_t *launch, struct command **command)
{
    TRY(launch_check_shape(kernel->device->info, kernel, launch));
    bool is_kept = true;
    if (!layout) {
        TRY(launch_lay_out(kernel, launch, &layout));
        is_kept = keep_layout(kernel, layout);
    }
    const anydsl_status_t status = store(stream, kernel, layout, launch, command);
    if (!is_kept)
        free(layout);
    return status;
}

static anydsl_status_t fill(struct stream *stream, const struct kernel *kernel,
                            const anydsl_launch_t *launch, struct command **command)
{
    anydsl_launch_t completed;
    if (launch->next) {
        completed = *launch;
        launch = &completed;
        TRY(launch_add_defaults(kernel, &completed));
    }
    struct layout *layout = find_layout(kernel, &launch->args);
    return layout && layout_has_shape(layout, launch)
               ? store(stream, kernel, layout, launch, command)
               : check_and_store(stream, kernel, layout, launch, command);
}

/// Ends a command that was begun.
static anydsl_status_t submit(struct stream *stream, const struct kernel *kernel,
                              const anydsl_launch_t *launch, struct command *command)
{
    const anydsl_status_t status = fill(stream, kernel, launch, &command);
    if (status == ANYDSL_OK)
        return stream_commit(stream, command);
    stream_abandon(stream, command);
    return status;
}

static anydsl_function_t function_of(const anydsl_launch_t *launch)
{
    return *(const anydsl_function_t *)launch->next;
}

static anydsl_status_t tag_with_names(anydsl_status_t status, const char *name, const char *file,
                                      const char *diagnostic_id)
{
    error_set("kernel '%s' of '%s': %s", name, file, error_message());
    return diagnostic_tag(status, diagnostic_id);
}

anydsl_status_t launch_tag_failure(anydsl_status_t status, const struct kernel *kernel,
                                   const anydsl_launch_t *launch)
{
    if (status == ANYDSL_OK)
        return status;
    const char *file = launch->file ? launch->file : module_source(kernel->module)->code.path;
    return tag_with_names(status, kernel->name, file, kernel->diagnostic_id);
}

anydsl_status_t launch_acquire_kernel(struct device *device, const anydsl_launch_t *launch,
                                      const struct kernel **kernel)
{
    *kernel = NULL;
    TRY(launch_check_request(launch));
    if (!launch->next)
        return launch_is_empty(launch) ? ANYDSL_OK
                                       : kernel_acquire(device, launch->file, launch->name, kernel);
    const struct kernel *found = NULL;
    TRY(function_handle_acquire(function_of(launch), &found));
    const anydsl_status_t status =
        found->device == device
            ? ANYDSL_OK
            : fail(ANYDSL_INVALID_ARGUMENT, "function '%s' belongs to device %d", found->name,
                   found->device->id);
    if (status == ANYDSL_OK && !launch_is_empty(launch))
        *kernel = found;
    else
        kernel_release(found);
    return status;
}

anydsl_status_t launch_enqueue_kernel(struct stream *stream, int32_t id,
                                      const struct kernel *kernel, const anydsl_launch_t *launch)
{
    struct command *command = NULL;
    anydsl_status_t status = stream_begin(stream, id, COMMAND_LAUNCH, 0, &command);
    if (status == ANYDSL_OK)
        status = submit(stream, kernel, launch, command);
    return launch_tag_failure(status, kernel, launch);
}

/// Names the kernel of a failed launch that had no reference to it.
__attribute__((noinline)) static anydsl_status_t
tag_without_kernel(anydsl_status_t status, const anydsl_launch_t *launch, const char *diagnostic_id)
{
    if (!launch->next)
        return tag_with_names(status, launch->name, launch->file, diagnostic_id);
    const struct kernel *kernel = NULL;
    TRY(function_handle_acquire(function_of(launch), &kernel));
    launch_tag_failure(status, kernel, launch);
    kernel_release(kernel);
    return status;
}

/// A kernel that is found without a lock needs no reference either, which threads would contend
/// for: its command keeps it. See stream/retire.h. False if the launch is still to be queued.
static bool try_without_reference(struct stream *stream, int32_t id, const anydsl_launch_t *launch,
                                  anydsl_status_t *status)
{
    const struct device *device = stream_device(stream);
    const uint64_t retirements = retirement_count;
    const struct kernel *kernel = launch->next ? function_handle_peek(function_of(launch))
                                               : kernel_peek(device, launch->file, launch->name);
    struct command *command = NULL;
    if (!kernel || stream_begin(stream, id, COMMAND_LAUNCH, 0, &command) != ANYDSL_OK)
        return false;
    if (retirement_count != retirements ||
        (launch->next && (kernel->handle != function_of(launch) || kernel->device != device))) {
        stream_abandon(stream, command);
        return false;
    }
    const char *diagnostic_id = kernel->diagnostic_id;
    *status = submit(stream, kernel, launch, command);
    if (*status != ANYDSL_OK)
        *status = tag_without_kernel(*status, launch, diagnostic_id);
    return true;
}

__attribute__((noinline)) static anydsl_status_t
enqueue_with_reference(struct stream *stream, int32_t id, const anydsl_launch_t *launch)
{
    const struct kernel *kernel = NULL;
    TRY(launch_acquire_kernel(stream_device(stream), launch, &kernel));
    const anydsl_status_t status =
        kernel ? launch_enqueue_kernel(stream, id, kernel, launch) : ANYDSL_OK;
    kernel_release(kernel);
    return status;
}

// A warm launch is one function, as calls would add a quarter to it. What it rarely needs is marked
// `noinline`, here and in core/stream.
__attribute__((flatten)) anydsl_status_t launch_enqueue(struct stream *stream, int32_t id,
                                                        const anydsl_launch_t *launch)
{
    anydsl_status_t status = ANYDSL_OK;
    TRY(launch_check_request(launch));
    if (!launch_is_empty(launch) && try_without_reference(stream, id, launch, &status))
        return status;
    return enqueue_with_reference(stream, id, launch);
}
