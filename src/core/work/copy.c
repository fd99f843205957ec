#include "core/work/copy.h"

#include "base/clock.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"
#include "core/trace/trace.h"

#include <inttypes.h>

struct side {
    int32_t id;
    struct stream *stream;
    struct location location;
};

struct plan {
    struct side from, to;
    struct side *carrier, *other; // The copy goes on the carrier's stream.
    struct transfer transfer;
};

static anydsl_status_t check_range(const struct location *location, int64_t offset, int64_t size)
{
    if (offset < 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "offset %" PRId64 " is negative", offset);
    uint64_t end = (uint64_t)offset + (uint64_t)size;
    size_t available = location->size - min_u64(location->offset, location->size);
    if (location->block && end > available)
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
    TRY(location_check_use(location, side->stream->device));
    TRY(check_range(location, end.offset, size));

    *device = location->block ? location->device : side->stream->device;
    if (device_is_host(side->stream->device) || location->copy_as_host)
        *device = NULL;
    *region = (struct region){
        .device = *device ? (*device)->native : NULL,
        .memory = location->device == *device ? location->memory : NULL,
        .base = end.pointer,
        .offset = (size_t)end.offset,
    };
    return ANYDSL_OK;
}

static anydsl_status_t make_plan(struct copy_end from, struct copy_end to, int64_t size,
                                 struct plan *plan)
{
    if (size < 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "size %" PRId64 " is negative", size);
    struct transfer *transfer = &plan->transfer;
    *transfer = (struct transfer){.copy.size = (size_t)size};
    anydsl_status_t status =
        resolve(from, size, &plan->from, &transfer->copy.from, &transfer->from);
    if (status != ANYDSL_OK)
        return fail(status, "source: %s", error_message());
    status = resolve(to, size, &plan->to, &transfer->copy.to, &transfer->to);
    if (status != ANYDSL_OK)
        return fail(status, "destination: %s", error_message());
    plan->carrier = to.id == ANYDSL_HOST ? &plan->from : &plan->to;
    plan->other = to.id == ANYDSL_HOST ? &plan->to : &plan->from;
    return ANYDSL_OK;
}

static bool was_released(const struct side *side)
{
    return side->location.block && !location_is_current(&side->location);
}

static anydsl_status_t fail_released(void)
{
    return fail(ANYDSL_INVALID_ARGUMENT, "another thread released a buffer during the call");
}

static anydsl_status_t begin(const struct plan *plan, struct command **command)
{
    struct stream *stream = plan->carrier->stream;
    bool native = transfer_is_native(&plan->transfer, stream->device);
    return stream_begin(stream, plan->carrier->id, native ? COMMAND_COPY : COMMAND_TRANSFER, 0,
                        command);
}

static anydsl_status_t commit(const struct plan *plan, struct command *command)
{
    struct stream *stream = plan->carrier->stream;
    if (was_released(&plan->from) || was_released(&plan->to)) {
        stream_abandon(stream, command);
        return fail_released();
    }
    command->transfer = plan->transfer;
    return stream_commit(stream, command);
}

/// No stream's ticket covers such a copy, so it keeps its buffers from reuse itself.
static anydsl_status_t copy_on_this_thread(const struct plan *plan)
{
    const uint64_t start_ns = trace_begin();
    memory_borrow(&plan->from.location);
    memory_borrow(&plan->to.location);
    anydsl_status_t status = was_released(&plan->from) || was_released(&plan->to)
                                 ? fail_released()
                                 : transfer_run(&plan->transfer);
    memory_give_back(&plan->from.location);
    memory_give_back(&plan->to.location);
    if (status == ANYDSL_OK)
        trace_end(start_ns, TRACE_COPY, "copy", plan->transfer.copy.size);
    return status;
}

static anydsl_status_t wait_for(const struct side *side)
{
    return stream_wait(side->stream, side->id, WAIT_FOR_COPY);
}

/// Whether the copy can go on the carrier's stream, which saves a wait. If it failed there
/// over its source, that would fail the stream.
static bool may_queue(const struct plan *plan)
{
    const struct stream *carrier = plan->carrier->stream;
    return plan->transfer.copy.size > 0 && transfer_is_native(&plan->transfer, carrier->device) &&
           carrier != served_stream() && spoiled_count == 0;
}

static anydsl_status_t copy_after_work(const struct plan *plan)
{
    struct stream *carrier = plan->carrier->stream;
    const struct copy *copy = &plan->transfer.copy;
    if (plan->other->stream != carrier)
        TRY(wait_for(plan->other));
    if (may_queue(plan)) {
        struct command *command = NULL;
        TRY(begin(plan, &command));
        // Behind a backlog it could be skipped, or outlast a wait that is refused.
        if (backlog_is_empty(carrier) && !stream_has_failure(carrier)) {
            TRY(commit(plan, command));
            return wait_for(plan->carrier);
        }
        stream_abandon(carrier, command);
    }
    TRY(wait_for(plan->carrier));
    if (copy->size == 0)
        return ANYDSL_OK;
    if (spoiled_count == 0)
        return copy_on_this_thread(plan);
    TRY(spoiled_check_once(copy->from.base, thread_id()));
    TRY(copy_on_this_thread(plan));
    spoiled_overwrite(copy->to.base, copy->size);
    return ANYDSL_OK;
}

anydsl_status_t copy_now(struct copy_end from, struct copy_end to, int64_t size)
{
    struct plan plan;
    TRY(make_plan(from, to, size, &plan));
    const anydsl_status_t status = copy_after_work(&plan);
    // A failure that this call reports is no news about its source the next time.
    if (status != ANYDSL_OK && spoiled_count > 0)
        spoiled_tell_of(from.pointer);
    return status;
}

anydsl_status_t copy_enqueue(struct copy_end from, struct copy_end to, int64_t size)
{
    struct plan plan;
    TRY(make_plan(from, to, size, &plan));
    const struct stream *other = plan.other->stream;
    if (other != plan.carrier->stream && (!stream_is_idle(other) || other->is_shared)) {
        struct mark *ready = NULL;
        TRY(stream_mark(plan.other->stream, plan.other->id, &ready));
        anydsl_status_t status = stream_enqueue_wait(plan.carrier->stream, plan.carrier->id, ready);
        mark_release(ready);
        TRY(status);
    }
    if (size == 0)
        return ANYDSL_OK;
    struct command *command = NULL;
    TRY(begin(&plan, &command));
    return commit(&plan, command);
}
