#include "core/work/copy.h"

#include "core/life/open.h"
#include "core/memory/access.h"
#include "core/stream/wait.h"
#include "core/trace/trace.h"
#include "core/work/transfer.h"
#include "os/thread.h"

#include <inttypes.h>

struct side {
    int32_t id;
    struct stream *stream;
    struct location location;
};

struct copy_route {
    struct side from, to;
    struct side *carrier, *other; // The two again. The copy is queued on the carrier's stream.
    struct transfer transfer;
};

static anydsl_status_t check_range(const struct location *location, int64_t offset, int64_t size)
{
    if (offset < 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "offset %" PRId64 " is negative", offset);
    uint64_t end = (uint64_t)offset + (uint64_t)size;
    size_t available = location->size - min_u64(location->offset, location->size);
    if (location->allocation && end > available)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the range of %" PRId64 " bytes at offset %" PRId64
                    " exceeds the size of buffer %p, which has %zu",
                    size, offset, location->pointer, available);
    if (end > INT64_MAX || (uintptr_t)location->pointer + end < end)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the range of %" PRId64 " bytes at offset %" PRId64 " overflows", size, offset);
    return ANYDSL_OK;
}

static anydsl_status_t resolve(struct copy_end end, int64_t size, struct side *side,
                               struct region *region, struct device **device)
{
    side->id = end.id;
    TRY(stream_get(end.id, &side->stream));
    if (size == 0)
        return ANYDSL_OK;
    if (!end.pointer)
        return fail(ANYDSL_INVALID_ARGUMENT, "the pointer is NULL");
    const struct location *location = &side->location;
    TRY(location_find(end.pointer, &side->location));
    struct device *named = stream_device(side->stream);
    TRY(location_check_use(location, named));
    TRY(check_range(location, end.offset, size));

    *device = location->allocation ? location->device : named;
    if (named->platform->uses_host_memory || location->copy_as_host)
        *device = NULL;
    *region = (struct region){
        .device = *device ? (*device)->native : NULL,
        .memory = location->device == *device ? location->memory : NULL,
        .base = end.pointer,
        .offset = (size_t)end.offset,
    };
    return ANYDSL_OK;
}

static anydsl_status_t find_route(struct copy_end from, struct copy_end to, int64_t size,
                                  struct copy_route *route)
{
    if (size < 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "size %" PRId64 " is negative", size);
    struct transfer *transfer = &route->transfer;
    *transfer = (struct transfer){.copy.size = (size_t)size};
    anydsl_status_t status =
        resolve(from, size, &route->from, &transfer->copy.from, &transfer->from);
    if (status != ANYDSL_OK)
        return fail(status, "source: %s", error_message());
    status = resolve(to, size, &route->to, &transfer->copy.to, &transfer->to);
    if (status != ANYDSL_OK)
        return fail(status, "destination: %s", error_message());
    route->carrier = to.id == ANYDSL_HOST ? &route->from : &route->to;
    route->other = to.id == ANYDSL_HOST ? &route->to : &route->from;
    return ANYDSL_OK;
}

static bool was_released(const struct side *side)
{
    return side->location.allocation && !location_is_current(&side->location);
}

static anydsl_status_t fail_released(void)
{
    return fail(ANYDSL_INVALID_ARGUMENT, "another thread released a buffer during the call");
}

/// Follows a copy's command.
struct copy_context {
    struct device *from, *to;
    struct stream *stream;
};

static anydsl_status_t run_copy(const struct command *command)
{
    const struct copy_context *context = (const struct copy_context *)(command + 1);
    return transfer_run(&(struct transfer){command->copy, context->from, context->to});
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
                                   .transfer = {command->copy, context->from, context->to},
                                   .device = stream_device(stream)};
    const anydsl_status_t status = copy->device->platform->copy_reserve(
        queue_native(stream_queue(stream)), &command->copy, &copy->turn, &copy->place);
    if (status == ANYDSL_OK)
        backlog_add_errand(stream_backlog(stream), &copy->errand);
    else
        free(copy);
    return status;
}

/// Whether the carrier's own queue can make the copy.
static bool is_for_queue(const struct copy_route *route)
{
    const struct device *device = stream_device(route->carrier->stream);
    return device->platform->copy && transfer_is_native(&route->transfer, device);
}

static anydsl_status_t begin(const struct copy_route *route, struct command **result)
{
    struct stream *stream = route->carrier->stream;
    const struct transfer *transfer = &route->transfer;
    TRY(stream_begin(stream, route->carrier->id,
                     is_for_queue(route) ? COMMAND_COPY : COMMAND_HOST_COPY,
                     sizeof(struct copy_context), result));
    struct command *command = *result;
    command->copy = transfer->copy;
    command->run_copy = run_copy;
    *(struct copy_context *)(command + 1) =
        (struct copy_context){transfer->from, transfer->to, stream};
    // In the backlog, the user's own commands would overtake it.
    const struct device *device = stream_device(stream);
    if (device->platform->copy_reserve && queue_has_foreign_work(stream_queue(stream)) &&
        backlog_is_empty(stream_backlog(stream)) && transfer_is_native(transfer, device)) {
        command->kind = COMMAND_COPY;
        command->run_copy = reserve;
    }
    return ANYDSL_OK;
}

static anydsl_status_t commit(const struct copy_route *route, struct command *command)
{
    if (!was_released(&route->from) && !was_released(&route->to))
        return stream_commit(route->carrier->stream, command);
    stream_abandon(route->carrier->stream, command);
    return fail_released();
}

/// No stream's ticket covers such a copy, so it keeps its buffers from reuse itself.
static anydsl_status_t copy_on_this_thread(const struct copy_route *route)
{
    const uint64_t start_ns = trace_begin();
    location_borrow(&route->from.location);
    location_borrow(&route->to.location);
    anydsl_status_t status = was_released(&route->from) || was_released(&route->to)
                                 ? fail_released()
                                 : transfer_run(&route->transfer);
    location_give_back(&route->from.location);
    location_give_back(&route->to.location);
    if (status == ANYDSL_OK)
        trace_end(start_ns, TRACE_COPY, "copy", route->transfer.copy.size);
    return status;
}

static anydsl_status_t wait_for(const struct side *side)
{
    return stream_wait(side->stream, side->id, WAIT_FOR_COPY);
}

/// Whether the copy can go on the carrier's stream, which saves a wait. If it failed there
/// over its source, that would fail the stream.
static bool may_queue(const struct copy_route *route)
{
    return route->transfer.copy.size > 0 && is_for_queue(route) &&
           route->carrier->stream != served_stream() && spoiled_count == 0;
}

static anydsl_status_t copy_after_work(const struct copy_route *route)
{
    struct stream *carrier = route->carrier->stream;
    const struct copy *copy = &route->transfer.copy;
    if (route->other->stream != carrier)
        TRY(wait_for(route->other));
    if (may_queue(route)) {
        struct command *command = NULL;
        TRY(begin(route, &command));
        // Behind a backlog it could be skipped, or outlast a wait that is refused.
        if (stream_would_run_now(carrier, command) && !stream_has_failure(carrier)) {
            TRY(commit(route, command));
            return wait_for(route->carrier);
        }
        stream_abandon(carrier, command);
    }
    TRY(wait_for(route->carrier));
    if (copy->size == 0)
        return ANYDSL_OK;
    if (spoiled_count == 0)
        return copy_on_this_thread(route);
    TRY(spoiled_check_once(copy->from.base, thread_id()));
    TRY(copy_on_this_thread(route));
    spoiled_note_copy(copy, NULL);
    return ANYDSL_OK;
}

anydsl_status_t copy_now(struct copy_end from, struct copy_end to, int64_t size)
{
    struct copy_route route;
    TRY(find_route(from, to, size, &route));
    const anydsl_status_t status = copy_after_work(&route);
    // This thread now knows of the failure, so its next copy from that source goes ahead.
    if (status != ANYDSL_OK && spoiled_count > 0)
        spoiled_tell_of(from.pointer);
    return status;
}

anydsl_status_t copy_enqueue(struct copy_end from, struct copy_end to, int64_t size)
{
    struct copy_route route;
    TRY(find_route(from, to, size, &route));
    const struct stream *other = route.other->stream;
    if (other != route.carrier->stream && !stream_needs_no_wait(other)) {
        struct mark *ready = NULL;
        TRY(stream_mark(route.other->stream, route.other->id, &ready));
        anydsl_status_t status =
            stream_enqueue_wait(route.carrier->stream, route.carrier->id, ready);
        mark_release(ready);
        TRY(status);
    }
    if (size == 0)
        return ANYDSL_OK;
    struct command *command = NULL;
    TRY(begin(&route, &command));
    return commit(&route, command);
}
