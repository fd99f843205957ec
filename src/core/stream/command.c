#include "core/stream/command.h"

#include "base/clock.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"
#include "core/timing/span.h"

static bool waits_natively(const struct stream *stream, const struct mark *mark)
{
    // Drivers count a mark that they have not been given yet as complete.
    return mark->stream->device == stream->device && mark->state == MARK_ISSUED;
}

static bool borrows_memory(const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->count; i++)
        if (launch->arguments[i].memory && launch->arguments[i].memory->is_lent)
            return true;
    return false;
}

bool command_is_direct(const struct stream *stream, const struct command *command)
{
    if (device_is_host(stream->device))
        return command->kind == COMMAND_MARK && stream->progress.passed == command->ticket - 1;
    if (command->kind == COMMAND_WAIT)
        return waits_natively(stream, command->mark) || command->mark->state == MARK_DONE;
    // Such a launch blocks. The caller has to bear that if its own commands may follow on the
    // queue.
    if (command->kind == COMMAND_LAUNCH)
        return !stream->lends_memory || stream->exposed || !borrows_memory(&command->launch);
    return command->kind == COMMAND_COPY || command->kind == COMMAND_MARK ||
           command->kind == COMMAND_GRAPH;
}

static anydsl_status_t run_wait(struct stream *stream, const struct command *command)
{
    struct mark *mark = command->mark;
    stream->is_blocked = true;
    const bool is_refused =
        mark->generation == fork_generation && mark_wait_issued(mark) != ANYDSL_OK;
    stream->is_blocked = false;
    if (is_refused)
        return fail(ANYDSL_INVALID_ARGUMENT, "a queued wait on device %d: %s", stream->device->id,
                    error_message());
    if (!waits_natively(stream, mark))
        mark_wait(mark, NO_DEADLINE);
    else if (mark->stream != stream)
        TRY(stream->device->platform->queue_wait(stream->queue, mark->native));
    if (mark->failure)
        stream_fail(stream, command, failure_retain(mark->failure));
    return ANYDSL_OK;
}

static anydsl_status_t run_work(struct stream *stream, const struct command *command)
{
    const struct platform *platform = stream->device->platform;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return platform->launch(stream->queue ? stream->queue : stream->context.current,
                                &command->launch);
    case COMMAND_COPY:
        return platform->copy(stream->queue, &command->transfer.copy);
    case COMMAND_TRANSFER:
        return transfer_run(&command->transfer);
    case COMMAND_WAIT:
        return run_wait(stream, command);
    case COMMAND_HOST:
        return command->host.run(stream, command);
    default:
        if (command->kind == COMMAND_GRAPH)
            return platform->graph_run(stream->queue, command->graph);
        atomic_store_explicit(&stream->is_blocked, true, memory_order_relaxed);
        command->callback.function(command->callback.user);
        atomic_store_explicit(&stream->is_blocked, false, memory_order_relaxed);
        return ANYDSL_OK;
    }
}

static anydsl_status_t run_observed(struct stream *stream, const struct command *command)
{
    return stream->observed ? span_run(stream, command, run_work) : run_work(stream, command);
}

/// Runs what a failure would skip.
static anydsl_status_t run_skippable(struct stream *stream, const struct command *command)
{
    // The service stream's copies are parts of one that was checked as a whole.
    if (spoiled_count == 0 || stream == stream->device->service_stream)
        return run_observed(stream, command);
    if (command_is_copy(command))
        TRY(spoiled_check_once(command->transfer.copy.from.base, command->thread));
    // With a failure of its own, it would be news again to the threads that have been told.
    struct failure *failure = command->kind == COMMAND_LAUNCH
                                  ? spoiled_argument(&command->launch, command->thread)
                                  : NULL;
    if (failure) {
        stream_fail(stream, command, failure);
        return ANYDSL_OK;
    }
    TRY(run_observed(stream, command));
    spoiled_note(command, NULL);
    return ANYDSL_OK;
}

/// A callback may be what its program waits for, so it runs whatever happened before it.
static bool always_runs(const struct command *command)
{
    return command->kind == COMMAND_CALLBACK ||
           (command->kind == COMMAND_HOST && !command->host.is_kernel);
}

anydsl_status_t command_run(struct stream *stream, const struct command *command)
{
    struct failure *failure = stream_failure_at(stream, command->ticket);
    stream->progress.current = command->ticket;
    if (command->kind == COMMAND_MARK) {
        mark_issue(command->mark, failure);
        return ANYDSL_OK;
    }
    const bool on_host = command_runs_on_host(command);
    const anydsl_status_t status =
        on_host ? stream_finish_queue(stream, command->ticket - 1) : device_check(stream->device);
    if (always_runs(command))
        return run_observed(stream, command);
    if (failure && command->kind != COMMAND_WAIT) {
        stream_fail(stream, command, failure_retain(failure));
        return ANYDSL_OK;
    }
    TRY(status);
    // Work on the host may fail over another device.
    return on_host ? run_skippable(stream, command)
                   : device_result(stream->device, run_skippable(stream, command));
}
