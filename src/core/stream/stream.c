#include "core/stream/stream.h"

#include "base/clock.h"
#include "core/life/shutdown.h"
#include "core/stream/mark.h"

// A mark costs a driver about as much memory as a launch, and does no work that is worth queueing.
enum { MARK_LOAD = 2 };

anydsl_status_t stream_lock(struct stream *stream, int32_t id)
{
    work_lock(&stream->lock);
    if (stream->id == id)
        return ANYDSL_OK;
    work_unlock(&stream->lock);
    return fail(ANYDSL_INVALID_HANDLE, "stream %d was destroyed", id);
}

static anydsl_status_t start_command(struct stream *stream, enum command_kind kind, size_t extra,
                                     struct command **result)
{
    uint64_t ticket = atomic_load_explicit(&stream->submitted, memory_order_relaxed) + 1;
    size_t size = command_size(extra);
    struct command *command = arena_take(&stream->arena, size, ticket);
    if (!command) {
        uint64_t reusable = stream->progress.passed;
        if (!backlog_is_empty(stream))
            reusable = min_u64(reusable, stream->left_backlog);
        command = arena_take_from_next_chunk(&stream->arena, size, ticket, reusable);
        if (!command)
            return fail_memory();
    }
    stream_number(stream, command, kind, ticket);
    *result = command;
    return ANYDSL_OK;
}

static void take_back(struct stream *stream, struct command *command)
{
    stream->submitted = command->ticket - 1;
    arena_undo(&stream->arena, command);
}

static anydsl_status_t submit(struct stream *stream, struct command *command)
{
    // In this order, a burst on the host never reads what the stream's thread writes.
    if (command_is_direct(stream, command) && backlog_is_empty(stream)) {
        anydsl_status_t status = command_run(stream, command);
        if (!command->outlives_issue)
            arena_undo(&stream->arena, command);
        return status;
    }
    anydsl_status_t status = backlog_push(stream, command);
    if (status != ANYDSL_OK)
        take_back(stream, command);
    return status;
}

anydsl_status_t stream_mark_locked(struct stream *stream, struct mark **result)
{
    struct mark *mark = mark_create(stream, stream->submitted + 1);
    if (!mark)
        return fail_memory();
    struct command *command = NULL;
    anydsl_status_t status = start_command(stream, COMMAND_MARK, 0, &command);
    if (status == ANYDSL_OK) {
        command->mark = mark;
        status = submit(stream, command);
    }
    if (status == ANYDSL_OK)
        *result = mark;
    else
        mark_release(mark);
    return status;
}

/// Ends the full window, once the oldest has passed. Unlocks the stream if it fails.
static anydsl_status_t make_room(struct stream *stream, int32_t id)
{
    // A callback must not wait: what it would wait for may be waiting for it. Nor must a spawned
    // function that the stream is found to wait for.
    bool may_wait = !served_stream();
    while (stream->window_load >= WINDOW_LOAD) {
        struct mark **oldest = &stream->windows[stream->oldest_window];
        if (*oldest && !mark_poll(*oldest) && may_wait) {
            struct mark *mark = mark_retain(*oldest);
            work_unlock(&stream->lock);
            may_wait = mark_await(mark) == ANYDSL_OK;
            mark_release(mark);
            TRY(stream_lock(stream, id));
            continue;
        }
        mark_release(*oldest);
        *oldest = NULL;
        anydsl_status_t status = stream_mark_locked(stream, oldest);
        if (status != ANYDSL_OK) {
            work_unlock(&stream->lock);
            return status;
        }
        stream->oldest_window = (stream->oldest_window + 1) % WINDOW_COUNT;
        stream->window_load = 0;
    }
    return ANYDSL_OK;
}

/// Locks the stream with room for a command that weighs `load`.
static anydsl_status_t enter(struct stream *stream, int32_t id, uint32_t load)
{
    shutdown_watch_thread();
    TRY(device_check(stream->device));
    TRY(stream_lock(stream, id));
    if (stream->window_load >= WINDOW_LOAD)
        TRY(make_room(stream, id));
    stream->window_load += load;
    const uint64_t this_thread = thread_id();
    if (stream->submitter != this_thread) {
        busy_join(stream);
        if (served_stream() && served_stream() != stream && id_is_stream(id))
            stream->device->streams.is_fed_by_streams = true;
        stream->has_many_submitters = stream->has_many_submitters || stream->submitter != NO_THREAD;
        stream->submitter = this_thread;
    }
    return ANYDSL_OK;
}

anydsl_status_t stream_begin_slowly(struct stream *stream, int32_t id, enum command_kind kind,
                                    size_t extra, struct command **command)
{
    TRY(enter(stream, id, command_load(extra)));
    atomic_store_explicit(&stream->memory_epoch, memory_epoch, memory_order_relaxed);
    anydsl_status_t status = start_command(stream, kind, extra, command);
    if (status != ANYDSL_OK)
        work_unlock(&stream->lock);
    return status;
}

anydsl_status_t stream_commit(struct stream *stream, struct command *command)
{
    uint64_t *last =
        command->kind == COMMAND_CALLBACK ? &stream->last_callback : &stream->last_work;
    const uint64_t ticket = command->ticket;
    anydsl_status_t status = submit(stream, command);
    if (status == ANYDSL_OK)
        *last = ticket;
    work_unlock(&stream->lock);
    return status;
}

void stream_abandon(struct stream *stream, struct command *command)
{
    take_back(stream, command);
    work_unlock(&stream->lock);
}

anydsl_status_t stream_submit_close(struct stream *stream)
{
    struct command *command = NULL;
    busy_join(stream);
    TRY(start_command(stream, COMMAND_CLOSE, 0, &command));
    command->thread = thread_id();
    return submit(stream, command);
}

anydsl_status_t stream_mark(struct stream *stream, int32_t id, struct mark **mark)
{
    TRY(enter(stream, id, MARK_LOAD));
    anydsl_status_t status = stream_mark_locked(stream, mark);
    work_unlock(&stream->lock);
    return status;
}

anydsl_status_t stream_enqueue_wait(struct stream *stream, int32_t id, struct mark *mark)
{
    // Staying out of the backlog keeps later commands on the direct path.
    bool same_device = mark->stream->device == stream->device;
    bool done = same_device ? mark->state == MARK_DONE : mark_poll(mark);
    const bool may_inherit = mark_may_have_unreported(mark);
    if (done && !mark->failure && !may_inherit && !stream->observed)
        return device_check(stream->device);
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_WAIT, 0, &command));
    command->mark = mark;
    if (may_inherit)
        unreported_inherit(stream, command->ticket, mark);
    return stream_commit(stream, command);
}

anydsl_status_t stream_enqueue_callback(struct stream *stream, int32_t id, void (*function)(void *),
                                        void *user)
{
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_CALLBACK, 0, &command));
    command->callback.function = function;
    command->callback.user = user;
    return stream_commit(stream, command);
}
