#include "core/work/copy.h"

#include "core/life/open.h"
#include "core/stream/wait.h"
#include "core/trace/trace.h"
#include "os/thread.h"

/// Follows a copy's command.
struct copy_context {
    struct transfer transfer;
    struct stream *stream;
};

static anydsl_status_t run_copy(const struct command *command)
{
    return transfer_run(&((const struct copy_context *)(command + 1))->transfer);
}

/// A copy that bypasses the driver's queue, but has a place in it.
struct reserved_copy {
    struct command errand;
    struct transfer transfer;
    struct device *device;
    void *turn, *place;
};

static void run_reserved(void *argument)
{
    struct reserved_copy *copy = argument;
    const struct platform *platform = copy->device->platform;
    anydsl_status_t status = platform->copy_finish(copy->turn);
    if (status == ANYDSL_OK)
        status = transfer_run(&copy->transfer);
    platform->copy_release(copy->device->native, copy->place, status);
    free(copy);
}

/// The backlog is empty, so the copy will wait for nothing but what the driver has been given.
static anydsl_status_t reserve(const struct command *command)
{
    const struct copy_context *context = (const struct copy_context *)(command + 1);
    struct stream *stream = context->stream;
    TRY(backlog_start(stream_backlog(stream)));
    struct reserved_copy *copy = malloc(sizeof *copy);
    if (!copy)
        return fail_memory();
    *copy = (struct reserved_copy){.errand.callback = {run_reserved, copy},
                                   .transfer = context->transfer,
                                   .device = stream_device(stream)};
    const anydsl_status_t status = copy->device->platform->copy_reserve(
        queue_native(stream_queue(stream)), command->copy, &copy->turn, &copy->place);
    if (status == ANYDSL_OK)
        backlog_add_errand(stream_backlog(stream), &copy->errand);
    else
        free(copy);
    return status;
}

const struct copy *copy_for_queue(const struct copy_request *request, const struct device *device)
{
    const struct transfer *transfer = &request->transfer;
    const bool is_direct = transfer->copy.extent[0] > 0 && device->platform->copy &&
                           transfer_is_native(transfer, device);
    return is_direct ? &transfer->copy : NULL;
}

/// Begins the command, which holds the request's buffers from then on.
static anydsl_status_t begin(const struct copy_request *request, struct stream *stream, int32_t id,
                             struct command **result)
{
    const struct transfer *transfer = &request->transfer;
    const struct device *device = stream_device(stream);
    TRY(stream_begin(stream, id, COMMAND_COPY, sizeof(struct copy_context), result));
    struct command *command = *result;
    const anydsl_status_t status = copy_check_buffers(request);
    if (status != ANYDSL_OK) {
        stream_abandon(stream, command);
        return status;
    }
    struct copy_context *context = (struct copy_context *)(command + 1);
    context->transfer = *transfer;
    context->stream = stream;
    command->copy = &context->transfer.copy;
    command->run_copy = run_copy;
    // In the backlog, the user's own commands would overtake it.
    if (device->platform->copy_reserve && queue_has_foreign_work(stream_queue(stream)) &&
        backlog_is_empty(stream_backlog(stream)) && transfer_is_native(transfer, device))
        command->run_copy = reserve;
    else if (!copy_for_queue(request, device))
        command->kind = COMMAND_HOST_COPY;
    return ANYDSL_OK;
}

/// No stream's ticket covers such a copy, so it keeps its buffers from reuse itself.
static anydsl_status_t copy_on_this_thread(const struct copy_request *request)
{
    const uint64_t start_ns = trace_begin();
    location_borrow(&request->from);
    location_borrow(&request->to);
    anydsl_status_t status = copy_check_buffers(request);
    if (status == ANYDSL_OK)
        status = transfer_run(&request->transfer);
    location_give_back(&request->from);
    location_give_back(&request->to);
    if (status == ANYDSL_OK)
        trace_end(start_ns, TRACE_COPY, "copy", copy_bytes(&request->transfer.copy));
    return status;
}

/// Whether the copy can go on the stream, which saves a wait. If it failed there over its source,
/// that would fail the stream.
static bool may_queue(const struct copy_request *request, const struct stream *stream)
{
    return copy_for_queue(request, stream_device(stream)) && stream != served_stream() &&
           spoiled_count == 0;
}

static anydsl_status_t copy_after_work(const struct copy_request *request)
{
    const struct copy *copy = &request->transfer.copy;
    struct stream *stream = NULL;
    struct stream *other = NULL;
    TRY(stream_get(request->id, &stream));
    TRY(stream_get(request->other_id, &other));
    if (other != stream)
        TRY(stream_wait(other, request->other_id, WAIT_FOR_COPY));
    // With a host stream as its target, a download is quickest on the device's stream.
    int32_t id = request->id;
    if (stream_needs_no_wait(stream) && !may_queue(request, stream) && may_queue(request, other)) {
        TRY(stream_wait(stream, id, WAIT_FOR_COPY));
        stream = other;
        id = request->other_id;
    }
    if (may_queue(request, stream)) {
        struct command *command = NULL;
        TRY(begin(request, stream, id, &command));
        // Behind a backlog it could be skipped, or outlast a wait that is refused.
        if (stream_would_run_now(stream, command) && !stream_has_failure(stream)) {
            TRY(stream_commit(stream, command));
            return stream_wait(stream, id, WAIT_FOR_COPY);
        }
        stream_abandon(stream, command);
    }
    TRY(stream_wait(stream, id, WAIT_FOR_COPY));
    if (copy->extent[0] == 0)
        return ANYDSL_OK;
    if (spoiled_count == 0)
        return copy_on_this_thread(request);
    TRY(spoiled_check_once(copy->from.base, thread_id()));
    TRY(copy_on_this_thread(request));
    spoiled_note_copy(copy, NULL);
    return ANYDSL_OK;
}

anydsl_status_t copy_now(const struct copy_request *request)
{
    const anydsl_status_t status = copy_after_work(request);
    // This thread now knows of the failure, so its next copy from that source goes ahead.
    if (status != ANYDSL_OK && spoiled_count > 0)
        spoiled_tell_of(request->from.pointer);
    return status;
}

anydsl_status_t copy_await_other_end(const struct copy_request *request, int32_t id)
{
    if (request->other_id == request->id || request->other_id == id)
        return ANYDSL_OK;
    struct stream *other = NULL;
    TRY(stream_get(request->other_id, &other));
    if (stream_needs_no_wait(other))
        return ANYDSL_OK;
    struct stream *stream = NULL;
    struct mark *ready = NULL;
    TRY(stream_get(id, &stream));
    TRY(stream_mark(other, request->other_id, &ready));
    const anydsl_status_t status = stream_enqueue_wait(stream, id, ready);
    mark_release(ready);
    return status;
}

anydsl_status_t copy_enqueue(const struct copy_request *request, int32_t id)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    TRY(copy_await_other_end(request, id));
    if (request->transfer.copy.extent[0] == 0)
        return ANYDSL_OK;
    struct command *command = NULL;
    TRY(begin(request, stream, id, &command));
    return stream_commit(stream, command);
}
