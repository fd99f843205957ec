#include "core/work/launch.h"

#include "core/life/open.h"
#include "core/module/kernel_find.h"
#include "core/stream/stream.h"
#include "core/work/launch_check.h"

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

static anydsl_status_t submit(struct stream *stream, int32_t id, const struct kernel *kernel,
                              const struct layout *layout, const anydsl_launch_t *launch)
{
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_LAUNCH, layout_storage(layout), &command));
    launch_describe(kernel, launch, command);
    const anydsl_status_t status =
        layout_copy_arguments(layout, launch->args.data, command, stream_pointers(stream));
    if (status == ANYDSL_OK)
        return stream_commit(stream, command);
    stream_abandon(stream, command);
    return status;
}

/// Checks only what differs from the launches that the kernel has had before.
static anydsl_status_t check_and_submit(struct stream *stream, int32_t id,
                                        const struct kernel *kernel, const anydsl_launch_t *launch)
{
    struct layout *layout = find_layout(kernel, &launch->args);
    if (!layout || !layout_has_shape(layout, launch))
        TRY(launch_check_shape(stream_device(stream)->info, kernel, launch));
    bool is_kept = true;
    if (!layout) {
        TRY(launch_lay_out(kernel, launch, &layout));
        is_kept = keep_layout(kernel, layout);
    }
    const anydsl_status_t status = submit(stream, id, kernel, layout, launch);
    if (!is_kept)
        free(layout);
    return status;
}

anydsl_status_t launch_enqueue(int32_t id, const anydsl_launch_t *launch)
{
    struct stream *stream = NULL;
    const struct kernel *kernel = NULL;
    TRY(stream_get(id, &stream));
    TRY(launch_check_request(launch));
    if (launch_is_empty(launch))
        return ANYDSL_OK;
    TRY(kernel_find(stream_device(stream), launch->file, launch->name, &kernel));
    return launch_tag_failure(check_and_submit(stream, id, kernel, launch), kernel, launch);
}
