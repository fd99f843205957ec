// The thread that works through a stream's backlog. Submitters never wait for it, nor it for them.
#include "base/clock.h"
#include "base/thread.h"
#include "core/module/build.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"
#include "core/trace/trace.h"

// Each look at the backlog costs its submitter a cache miss. This pause lets a burst gather, and is
// over before a thread that waited for the last batch can have queued the next.
enum { PAUSES_BETWEEN_BATCHES = 12 };

_Atomic uint64_t backlog_follow_ups;

/// Waits for commands and takes them all, oldest first.
static struct command *take_commands(struct stream *stream)
{
    for (int i = 0; i < PAUSES_BETWEEN_BATCHES; i++)
        cpu_relax();
    if (stream->observed && !stream->backlog)
        trace_flush_in_spare_time();
    struct spin spin = {0};
    while (!stream->backlog && spin_again(&spin))
        continue;
    while (!stream->backlog) {
        uint32_t token = event_count_prepare(&stream->backlog_grew);
        if (!stream->backlog)
            event_count_wait(&stream->backlog_grew, token, NO_DEADLINE);
    }
    struct command *oldest = NULL;
    for (struct command *command = atomic_exchange(&stream->backlog, NULL); command;) {
        struct command *older = command->next;
        command->next = oldest;
        oldest = command;
        command = older;
    }
    atomic_store_explicit(&stream->taken, oldest, memory_order_release);
    return oldest;
}

static void run(struct stream *stream, const struct command *command)
{
    const uint64_t ticket = command->ticket;
    float_mode_enter(&command->float_mode);
    anydsl_status_t status = command_run(stream, command);
    if (status != ANYDSL_OK) {
        if (command->kind == COMMAND_LAUNCH) {
            error_set("kernel '%s' on device %d: %s", command->launch.name, stream->device->id,
                      error_message());
            build_tag_failure(status, command->kernel->diagnostic_id);
        }
        stream_fail(stream, command, failure_capture(status));
    }
    if (device_is_host(stream->device))
        atomic_store_explicit(&stream->progress.passed, ticket, memory_order_release);
    else if (command_runs_on_host(command))
        stream_advance(stream, ticket);
    mark_release(command_mark(command));
    atomic_store_explicit(&stream->taken, command->next, memory_order_release);
    // This gives up the command's storage and, if it was the last, the queue.
    atomic_store_explicit(&stream->left_backlog, ticket, memory_order_release);
}

static void *serve(void *argument)
{
    struct stream *stream = argument;
    thread_waiter = &stream->waiter;
    for (struct command *next = NULL;;) {
        struct command *command = next ? next : take_commands(stream);
        next = command->next;
        if (command->kind == COMMAND_CLOSE) {
            stream->taken = NULL;
            float_mode_enter(&command->float_mode);
            stream_close(stream, command);
            // The program's thread-local destructors run next, while the stream may be reused.
            thread_waiter = NULL;
            return NULL;
        }
        run(stream, command);
    }
}

anydsl_status_t backlog_start(struct stream *stream)
{
    if (!stream->has_thread) {
        TRY(thread_start("anydsl-stream", serve, stream));
        stream->has_thread = true;
    }
    return ANYDSL_OK;
}

void backlog_spoil(const struct stream *stream, struct failure *failure)
{
    // A batch that was just being taken is in neither list. The child's waits still report it.
    const struct command *const lists[] = {stream->taken, stream->backlog};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct command *command = lists[i]; command; command = command->next)
            if (command->ticket > stream->progress.passed)
                spoiled_note(command, failure);
}

anydsl_status_t backlog_push(struct stream *stream, struct command *command)
{
    TRY(backlog_start(stream));
    mark_retain(command_mark(command));
    float_mode_read(&command->float_mode);
    atomic_store_explicit(&stream->last_backlogged, command->ticket, memory_order_relaxed);
    if (served_stream())
        backlog_follow_ups++;
    struct command *newest = atomic_load_explicit(&stream->backlog, memory_order_relaxed);
    do
        command->next = newest;
    while (!atomic_compare_exchange_weak(&stream->backlog, &newest, command));
    event_count_notify(&stream->backlog_grew);
    return ANYDSL_OK;
}
