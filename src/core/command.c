#include "core/command.h"

#include "base/clock.h"
#include "core/mark.h"
#include "core/span.h"
#include "core/stream.h"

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
    if (mark->generation == fork_generation && mark_wait_issued(mark) != ANYDSL_OK)
        return fail(ANYDSL_INVALID_ARGUMENT, "a queued wait on device %d: %s", stream->device->id,
                    error_message());
    if (!waits_natively(stream, mark))
        mark_wait(mark, NO_DEADLINE);
    else if (mark->stream != stream)
        TRY(stream->device->platform->queue_wait(stream->queue, mark->native));
    if (mark->failure)
        stream_fail(stream, command->ticket, failure_retain(mark->failure));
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
        command->callback.function(command->callback.user);
        return ANYDSL_OK;
    }
}

static anydsl_status_t run_on_host(struct stream *stream, const struct command *command,
                                   bool skipped)
{
    anydsl_status_t status = stream_finish_queue(stream, command->ticket - 1);
    // A callback may be what its program waits for, so it runs whatever happened before it.
    const bool always = command->kind == COMMAND_CALLBACK ||
                        (command->kind == COMMAND_HOST && !command->host.is_kernel);
    if (always || (status == ANYDSL_OK && !skipped))
        status = stream->observed ? span_run(stream, command, run_work) : run_work(stream, command);
    return status;
}

anydsl_status_t command_run(struct stream *stream, const struct command *command)
{
    struct failure *failure = stream_failure_at(stream, command->ticket);
    stream->progress.current = command->ticket;
    if (command->kind == COMMAND_MARK) {
        mark_issue(command->mark, failure);
        return ANYDSL_OK;
    }
    if (command_runs_on_host(command))
        return run_on_host(stream, command, failure != NULL);
    if (failure && command->kind != COMMAND_WAIT) {
        stream->failed_commands++;
        return ANYDSL_OK;
    }
    TRY(device_check(stream->device));
    return device_result(stream->device, stream->observed ? span_run(stream, command, run_work)
                                                          : run_work(stream, command));
}
