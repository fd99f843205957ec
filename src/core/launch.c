#include "core/launch.h"

#include "core/kernel_find.h"
#include "core/launch_check.h"
#include "core/stream.h"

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
    if (args->count != layout->count)
        return false;
    if (!sizes || !kinds || !args->data)
        return args->count == 0;
    const struct place *place = layout->places;
    for (size_t i = 0; i < args->count; i++, place++)
        if (sizes[i] != place->read_size || padded[i] != place->argument.size ||
            aligns[i] != place->given_alignment || kinds[i] != place->argument.kind)
            return false;
    return true;
}

__attribute__((noinline)) static void copy_padded(char *to, const void *from,
                                                  const struct place *place)
{
    memcpy(to, from, place->read_size);
    memset(to + place->read_size, 0, place->argument.size - place->read_size);
}

/// Copies the arguments to behind the command, and finds the memory that pointers refer to.
__attribute__((always_inline)) static inline anydsl_status_t
copy_arguments(struct stream *stream, void *const *data, const struct layout *layout,
               struct command *command)
{
    const size_t count = layout->count;
    void **values = (void **)(command + 1);
    struct argument *argument = (struct argument *)(values + count);
    char *storage = (char *)(argument + count);
    storage += -(uintptr_t)storage & (layout->alignment - 1);
    command->launch.count = layout->count;
    command->launch.values = values;
    command->launch.arguments = argument;
    command->outlives_issue = layout->has_struct;

    const struct place *place = layout->places;
    for (size_t i = 0; i < count; i++, place++, argument++) {
        const void *from = data[i];
        char *to = values[i] = storage + place->offset;
        *argument = place->argument;
        if (!from) {
            if (place->read_size > 0)
                return fail(ANYDSL_INVALID_ARGUMENT, "the address of argument %zu is NULL", i);
            copy_padded(to, "", place);
        } else if (place->word_size == sizeof(uint32_t)) {
            memcpy(to, from, sizeof(uint32_t));
        } else if (place->word_size != sizeof(void *)) {
            copy_padded(to, from, place);
        } else {
            void *word = NULL;
            memcpy(&word, from, sizeof word);
            memcpy(to, &word, sizeof word);
            if (place->argument.kind != ANYDSL_ARG_POINTER || !word)
                continue;
            anydsl_status_t status = location_find_argument(&stream->memory_cache, stream->device,
                                                            word, &argument->memory);
            if (status != ANYDSL_OK)
                return fail(status, "argument %zu: %s", i, error_message());
        }
    }
    return ANYDSL_OK;
}

__attribute__((always_inline)) static inline anydsl_status_t
submit(struct stream *stream, int32_t id, const struct kernel *kernel, const struct layout *layout,
       const anydsl_launch_t *launch)
{
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_LAUNCH, layout->storage, &command));
    command->kernel = kernel;
    command->launch.kernel = kernel->info.kernel;
    command->launch.name = kernel->name;
    memcpy((char *)&command->launch + offsetof(struct launch, grid), launch_shape(launch),
           SHAPE_BYTES);
    anydsl_status_t status = copy_arguments(stream, launch->args.data, layout, command);
    if (status == ANYDSL_OK)
        return stream_commit_launch(stream, command);
    stream_abandon(stream, command);
    return status;
}

/// For a launch that differs from its kernel's first. The kernel keeps the first few layouts that
/// it sees.
__attribute__((noinline)) static anydsl_status_t check_and_submit(struct stream *stream, int32_t id,
                                                                  const struct kernel *kernel,
                                                                  const anydsl_launch_t *launch)
{
    TRY(launch_check_shape(stream->device->info, kernel, launch));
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
    const struct kernel *kernel = kernel_from_hint(stream->device, launch->file, launch->name);
    const struct layout *layout = kernel ? kernel->layouts[0] : NULL;
    if (layout && has_shape(launch, layout) && has_layout(&launch->args, layout))
        return launch_tag_failure(submit(stream, id, kernel, layout, launch), kernel, launch);

    if (launch_is_empty(launch))
        return ANYDSL_OK;
    const struct kernel *found = kernel;
    if (!found)
        TRY(kernel_search(stream->device, launch->file, launch->name, &found));
    return launch_tag_failure(check_and_submit(stream, id, found, launch), found, launch);
}
