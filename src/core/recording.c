#include "core/recording.h"

#include "core/build.h"
#include "core/kernel_find.h"
#include "core/launch_check.h"
#include "core/stream.h"

#include <string.h>

/// Puts the arguments behind the command.
static void copy_launch(struct command *command, const struct launch *from,
                        const struct kernel *kernel)
{
    struct launch *launch = &command->launch;
    *launch = *from;
    command->kernel = kernel;
    launch->values = (void **)(command + 1);
    launch->arguments = (struct argument *)(launch->values + from->count);
    char *next = (char *)(launch->arguments + from->count);
    for (uint32_t i = 0; i < from->count; i++) {
        const struct argument *argument = &from->arguments[i];
        launch->arguments[i] = *argument;
        next += -(uintptr_t)next & (argument->alignment - 1U);
        launch->values[i] = memcpy(next, from->values[i], argument->size);
        next += argument->size;
        command->outlives_issue |= argument->kind == ANYDSL_ARG_STRUCT;
    }
}

anydsl_status_t recording_assemble(const struct launch *launch, const struct kernel *kernel,
                                   struct recording **recording)
{
    size_t storage = launch->count * (sizeof(void *) + sizeof(struct argument));
    for (uint32_t i = 0; i < launch->count; i++)
        storage += (size_t)launch->arguments[i].size + launch->arguments[i].alignment - 1;
    *recording = calloc(1, sizeof **recording + storage);
    if (!*recording)
        return fail_memory();
    (*recording)->storage = storage;
    copy_launch(&(*recording)->command, launch, kernel);
    return ANYDSL_OK;
}

static anydsl_status_t find_memory(const struct device *device, const void *value,
                                   const struct memory **memory)
{
    void *pointer = NULL;
    memcpy(&pointer, value, sizeof pointer);
    if (!pointer)
        return ANYDSL_OK;
    struct location location;
    TRY(location_find(pointer, &location));
    *memory = location.memory;
    return location_admit(&location, device);
}

/// Fills the zeroed arrays of `launch`, and puts the padded values into the zeroed `storage`.
static anydsl_status_t read_arguments(const struct device *device, void *const *data,
                                      const struct layout *layout, char *storage,
                                      const struct launch *launch)
{
    for (uint32_t i = 0; i < layout->count; i++) {
        const struct place *place = &layout->places[i];
        launch->values[i] = storage + place->offset;
        launch->arguments[i] = place->argument;
        if (place->read_size == 0)
            continue;
        if (!data[i])
            return fail(ANYDSL_INVALID_ARGUMENT, "the address of argument %u is NULL", i);
        memcpy(launch->values[i], data[i], place->read_size);
        anydsl_status_t status = place->argument.kind == ANYDSL_ARG_POINTER
                                     ? find_memory(device, data[i], &launch->arguments[i].memory)
                                     : ANYDSL_OK;
        if (status != ANYDSL_OK)
            return fail(status, "argument %u: %s", i, error_message());
    }
    return ANYDSL_OK;
}

static anydsl_status_t record(const struct device *device, const struct kernel *kernel,
                              const anydsl_launch_t *request, struct recording **recording)
{
    struct layout *layout = NULL;
    TRY(launch_check_shape(device->info, kernel, request));
    TRY(launch_lay_out(kernel, request, &layout));
    struct launch launch = {.kernel = kernel->info.kernel,
                            .name = kernel->name,
                            .shared_bytes = request->shared_bytes,
                            .count = layout->count,
                            .values = calloc(1, layout->storage)};
    memcpy(launch.grid, request->grid, sizeof launch.grid);
    memcpy(launch.block, request->block, sizeof launch.block);
    anydsl_status_t status = launch.values ? ANYDSL_OK : fail_memory();
    if (status == ANYDSL_OK) {
        launch.arguments = (struct argument *)(launch.values + launch.count);
        status = read_arguments(device, request->args.data, layout,
                                (char *)(launch.arguments + launch.count), &launch);
    }
    if (status == ANYDSL_OK)
        status = recording_assemble(&launch, kernel, recording);
    free(launch.values);
    free(layout);
    return status;
}

anydsl_status_t recording_create(struct device *device, const anydsl_launch_t *launch,
                                 struct recording **recording)
{
    *recording = NULL;
    TRY(launch_check_request(launch));
    if (launch_is_empty(launch))
        return ANYDSL_OK;
    const struct kernel *kernel = NULL;
    TRY(kernel_find(device, launch->file, launch->name, &kernel));
    return launch_tag_failure(record(device, kernel, launch, recording), kernel, launch);
}

anydsl_status_t buffer_uses_check(struct buffer_uses uses)
{
    for (size_t i = 0; i < uses.count; i++) {
        const struct buffer_use *use = &uses.items[i];
        if (!location_is_current(&use->location))
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "launch %u: argument %u: pointer %p was released after it was appended",
                        use->launch, use->argument, use->location.pointer);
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
    TRY(begin(stream, id, COMMAND_LAUNCH, recording->storage, uses, &command));
    copy_launch(command, &recording->command.launch, recording->command.kernel);
    anydsl_status_t status = stream_commit_launch(stream, command);
    if (status == ANYDSL_OK)
        return status;
    error_set("kernel '%s': %s", recording->command.launch.name, error_message());
    return build_tag_failure(status, recording->command.kernel->diagnostic_id);
}

anydsl_status_t recording_replay_graph(void *graph, struct buffer_uses uses, struct stream *stream,
                                       int32_t id, bool *queued)
{
    struct command *command = NULL;
    TRY(begin(stream, id, COMMAND_GRAPH, 0, uses, &command));
    *queued = !stream->observed && backlog_is_empty(stream);
    if (!*queued) {
        stream_abandon(stream, command);
        return ANYDSL_OK;
    }
    command->graph = graph;
    return stream_commit(stream, command);
}
