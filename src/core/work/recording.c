#include "core/work/recording.h"

#include "base/diagnostic.h"
#include "core/memory/access.h"
#include "core/module/module.h"
#include "core/stream/stream.h"
#include "core/work/launch.h"
#include "core/work/launch_check.h"
#include "core/work/launch_defaults.h"

#include <string.h>

struct recording {
    const struct kernel *kernel;
    struct layout *layout;  // It has the memory that the arguments point into.
    struct command command; // The arguments follow it.
};

const struct launch *recording_launch(const struct recording *recording)
{
    return &recording->command.launch;
}

const struct kernel *recording_kernel(const struct recording *recording)
{
    return recording->kernel;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    kernel_release(recording->kernel);
    free(recording->layout);
    free(recording);
}

/// Takes over `layout`. The caller frees the recording, also after a failure.
static anydsl_status_t store(const struct command *command, void *const *values,
                             const struct kernel *kernel, struct layout *layout,
                             struct recording **recording)
{
    *recording = malloc(sizeof **recording + layout_storage(layout));
    if (!*recording) {
        free(layout);
        return fail_memory();
    }
    **recording = (struct recording){kernel, layout, *command};
    module_retain(kernel->module);
    return layout_copy_arguments(layout, values, &(*recording)->command, NULL);
}

anydsl_status_t recording_assemble(const struct launch *launch, const struct kernel *kernel,
                                   struct recording **recording)
{
    struct layout *layout = layout_create(launch->count);
    if (!layout)
        return fail_memory();
    for (uint32_t i = 0; i < launch->count; i++) {
        const struct argument argument = launch->arguments[i];
        layout_add(layout, argument, argument.kind, argument.size, argument.alignment);
    }
    const struct command command = {.launch = *launch, .diagnostic_id = kernel->diagnostic_id};
    return store(&command, launch->values, kernel, layout, recording);
}

static anydsl_status_t find_memory(struct recording *recording, uint32_t index)
{
    const struct launch *launch = &recording->command.launch;
    void *pointer = NULL;
    if (launch->arguments[index].kind == ANYDSL_ARG_POINTER)
        memcpy(&pointer, launch->values[index], sizeof pointer);
    struct location location = {0};
    anydsl_status_t status = pointer ? location_find(pointer, &location) : ANYDSL_OK;
    if (pointer && status == ANYDSL_OK)
        status = location_admit(&location, recording->kernel->device);
    if (status != ANYDSL_OK)
        return fail(status, "argument %u: %s", index, error_message());
    launch->arguments[index].memory = location.memory;
    layout_set_memory(recording->layout, index, location.memory);
    return ANYDSL_OK;
}

anydsl_status_t recording_copy(const struct recording *original, struct recording **copy)
{
    struct layout *layout = layout_copy(original->layout);
    if (!layout)
        return fail_memory();
    return store(&original->command, original->command.launch.values, original->kernel, layout,
                 copy);
}

anydsl_status_t recording_set_argument(struct recording *recording, uint32_t index,
                                       const anydsl_args_t *update)
{
    const struct launch *launch = &recording->command.launch;
    if (index >= launch->count)
        return fail(ANYDSL_INVALID_ARGUMENT, "there is no argument %u: kernel '%s' was given %u",
                    index, launch->name, launch->count);
    if (update->kinds)
        TRY(launch_check_update(recording->kernel, recording->layout, index, update));
    memcpy(launch->values[index], update->data[0], layout_given(recording->layout, index).size);
    return find_memory(recording, index);
}

/// The caller frees the recording, also after a failure.
static anydsl_status_t record(const struct kernel *kernel, anydsl_launch_t *request,
                              struct recording **recording)
{
    struct layout *layout = NULL;
    if (request->next)
        TRY(launch_add_defaults(kernel, request));
    TRY(launch_check_shape(kernel->device->info, kernel, request));
    TRY(launch_lay_out(kernel, request, &layout));
    struct command command = {0};
    launch_describe(kernel, request, &command);
    TRY(store(&command, request->args.data, kernel, layout, recording));
    for (uint32_t i = 0; i < request->args.count; i++)
        TRY(find_memory(*recording, i));
    return ANYDSL_OK;
}

anydsl_status_t recording_create_with(const struct kernel *kernel, const anydsl_launch_t *launch,
                                      struct recording **recording)
{
    anydsl_launch_t request = *launch;
    return launch_tag_failure(record(kernel, &request, recording), kernel, launch);
}

anydsl_status_t recording_create(struct device *device, const anydsl_launch_t *launch,
                                 struct recording **recording)
{
    *recording = NULL;
    const struct kernel *kernel = NULL;
    TRY(launch_acquire_kernel(device, launch, &kernel));
    const anydsl_status_t status =
        kernel ? recording_create_with(kernel, launch, recording) : ANYDSL_OK;
    kernel_release(kernel);
    return status;
}

anydsl_status_t buffer_uses_check(struct buffer_uses uses)
{
    for (size_t i = 0; i < uses.count; i++) {
        const struct buffer_use *use = &uses.items[i];
        if (use->epoch == *use->epoch_source)
            continue;
        error_set("pointer %p was released after it was appended", use->pointer);
        if (use->argument == USE_BY_COPY)
            return fail(ANYDSL_INVALID_ARGUMENT, "copy or fill %u: %s", use->launch,
                        error_message());
        return fail(ANYDSL_INVALID_ARGUMENT, "launch %u: argument %u: %s", use->launch,
                    use->argument, error_message());
    }
    return ANYDSL_OK;
}

/// The check comes after the ticket, so that a release which it misses waits for the command.
static anydsl_status_t begin(struct stream *stream, int32_t id, enum command_kind kind,
                             size_t storage, struct buffer_uses uses, struct command **command)
{
    TRY(stream_begin(stream, id, kind, storage, command));
    anydsl_status_t status = buffer_uses_check(uses);
    if (status != ANYDSL_OK)
        stream_abandon(stream, *command);
    return status;
}

anydsl_status_t recording_replay(const struct recording *recording, struct buffer_uses uses,
                                 struct stream *stream, int32_t id)
{
    struct command *command = NULL;
    TRY(begin(stream, id, COMMAND_LAUNCH, layout_storage(recording->layout), uses, &command));
    command->launch = recording->command.launch;
    command->diagnostic_id = recording->command.diagnostic_id;
    // All that could fail has passed when it was recorded.
    (void)layout_copy_arguments(recording->layout, command->launch.values, command, NULL);
    anydsl_status_t status = stream_commit(stream, command);
    if (status == ANYDSL_OK)
        return status;
    error_set("kernel '%s': %s", recording->command.launch.name, error_message());
    return diagnostic_tag(status, recording->command.diagnostic_id);
}

anydsl_status_t recording_replay_graph(void *graph, struct buffer_uses uses, struct stream *stream,
                                       int32_t id, bool *queued)
{
    struct command *command = NULL;
    TRY(begin(stream, id, COMMAND_GRAPH, 0, uses, &command));
    *queued = stream_would_run_now(stream, command);
    if (!*queued) {
        stream_abandon(stream, command);
        return ANYDSL_OK;
    }
    command->graph = graph;
    return stream_commit(stream, command);
}
