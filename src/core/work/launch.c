#include "core/work/launch.h"

#include "core/life/open.h"
#include "core/module/kernel_find.h"
#include "core/stream/stream.h"
#include "core/work/launch_check.h"

#include <string.h>

static inline bool has_shape(const anydsl_launch_t *launch, const struct layout *layout)
{
    return memcmp(launch_shape(launch), layout->shape, sizeof layout->shape) == 0;
}

static inline bool has_layout(const anydsl_args_t *args, const struct layout *layout)
{
    const uint32_t *sizes = args->sizes;
    const uint32_t *padded = args->alloc_sizes ? args->alloc_sizes : sizes;
    const uint32_t *aligns = args->aligns ? args->aligns : sizes;
    const uint8_t *kinds = args->kinds;
    const size_t count = layout->count;
    if (args->count != count)
        return false;
    if (count > 0 && (!sizes || !kinds || !args->data))
        return false;
    const struct place *place = layout->places;
    for (size_t i = 0; i < count; i++, place++)
        if (sizes[i] != place->read_size || padded[i] != place->argument.size ||
            aligns[i] != place->given_alignment || kinds[i] != place->given_kind)
            return false;
    return true;
}

__attribute__((always_inline)) static inline anydsl_status_t
submit(struct stream *stream, int32_t id, const struct kernel *kernel, const struct layout *layout,
       const anydsl_launch_t *launch)
{
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_LAUNCH, layout->storage, &command));
    command->diagnostic_id = kernel->diagnostic_id;
    command->launch.kernel = kernel->info.kernel;
    memcpy((char *)&command->launch + offsetof(struct launch, grid), launch_shape(launch),
           SHAPE_BYTES);
    command->launch.name = kernel->name;
    command->launch.context = NULL;
    anydsl_status_t status =
        layout_copy_arguments(layout, launch->args.data, command, stream_pointers(stream));
    if (status == ANYDSL_OK)
        return stream_commit(stream, command);
    stream_abandon(stream, command);
    return status;
}

/// For a launch that differs from its kernel's first. The kernel keeps the first few layouts that
/// it sees.
__attribute__((noinline)) static anydsl_status_t check_and_submit(struct stream *stream, int32_t id,
                                                                  const struct kernel *kernel,
                                                                  const anydsl_launch_t *launch)
{
    TRY(launch_check_shape(stream_device(stream)->info, kernel, launch));
    _Atomic(struct layout *) *kept = ((struct kernel *)kernel)->layouts;
    size_t slot = 0;
    while (slot < KEPT_LAYOUTS && kept[slot] && !has_layout(&launch->args, kept[slot]))
        slot++;
    struct layout *layout = slot < KEPT_LAYOUTS ? kept[slot] : NULL;
    bool is_kept = layout && has_layout(&launch->args, layout);
    if (!is_kept) {
        TRY(launch_lay_out(kernel, launch, &layout));
        struct layout *none = NULL;
        is_kept = slot < KEPT_LAYOUTS && atomic_compare_exchange_strong(&kept[slot], &none, layout);
    }
    anydsl_status_t status = submit(stream, id, kernel, layout, launch);
    if (!is_kept)
        free(layout);
    return status;
}

anydsl_status_t launch_enqueue(int32_t id, const anydsl_launch_t *launch)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    TRY(launch_check_request(launch));
    const struct kernel *kernel =
        kernel_from_hint(stream_device(stream), launch->file, launch->name);
    const struct layout *layout = kernel ? kernel->layouts[0] : NULL;
    if (layout && has_shape(launch, layout) && has_layout(&launch->args, layout))
        return launch_tag_failure(submit(stream, id, kernel, layout, launch), kernel, launch);

    if (launch_is_empty(launch))
        return ANYDSL_OK;
    const struct kernel *found = kernel;
    if (!found)
        TRY(kernel_search(stream_device(stream), launch->file, launch->name, &found));
    return launch_tag_failure(check_and_submit(stream, id, found, launch), found, launch);
}
