#include "core/stream/wait.h"

#include "core/stream/busy.h"
#include "os/clock.h"

// Leaving and joining again costs a stream that is in steady use little beside this many visits.
enum { IDLE_VISITS_PER_PRUNING = 64 };

static anydsl_status_t fail_self_wait(void)
{
    return fail(
        ANYDSL_INVALID_ARGUMENT,
        "a callback, kernel or packed call cannot wait for its own stream: that would deadlock");
}

anydsl_status_t stream_check_may_wait(const struct mark *mark)
{
    const bool is_own = mark_stream(mark) == served_stream() && mark_state(mark) == MARK_IN_BACKLOG;
    return is_own ? fail_self_wait() : ANYDSL_OK;
}

/// Reports a failure, unless it is NULL, and releases it.
static anydsl_status_t report(struct failure *failure, enum wait_kind kind)
{
    if (!failure)
        return ANYDSL_OK;
    failure_set_reported(failure);
    if (kind != WAIT_FOR_COPY)
        spoiled_tell(failure);
    const anydsl_status_t status = failure_raise(failure);
    failure_release(failure);
    return status;
}

static anydsl_status_t report_before(const struct mark *mark, enum wait_kind kind)
{
    struct failure *failure = mark_failure(mark);
    if (!failure && !stream_may_have_notes(mark))
        return ANYDSL_OK;
    const anydsl_status_t noted =
        report(failures_take(mark_stream_id(mark), mark_ticket(mark), kind), kind);
    if (!failure)
        return noted;
    stream_resume_after(mark);
    return report(failure_retain(failure), kind);
}

static void publish(const struct stream *stream)
{
    struct observer *observer = stream_observer(stream);
    if (observer)
        observer->publish(observer);
}

anydsl_status_t stream_end_wait(const struct mark *mark)
{
    publish(mark_stream(mark));
    return report_before(mark, WAIT_FOR_STREAM);
}

/// Brief work on a synchronous platform is over sooner than a mark could follow it.
static bool passes_soon(const struct queue *queue)
{
    const uint64_t ticket = queue_submitted(queue);
    struct spin spin = {0};
    while (queue_passed(queue) < ticket)
        if (!spin_again(&spin))
            return false;
    return true;
}

// These four take a locked stream, and unlock it.

static anydsl_status_t wait_for_destroyed(struct stream *stream, int32_t id, enum wait_kind kind)
{
    // Once it has closed and serves another id, its work is none of the caller's business.
    const uint64_t ticket =
        stream_latest_id(stream) == id ? queue_submitted(stream_queue(stream)) : 0;
    work_unlock(stream_lock(stream));
    TRY(stream_wait_closed(stream, ticket, NO_DEADLINE));
    return report(failures_take(id, UINT64_MAX, kind), kind);
}

static anydsl_status_t wait_in_driver(struct stream *stream)
{
    struct queue *queue = stream_queue(stream);
    // One more ticket passes what was released while other libraries had work on the queue.
    if (queue_is_shared(queue))
        queue_set_submitted(queue, queue_submitted(queue) + 1);
    const uint64_t ticket = queue_submitted(queue);
    queue_pin(queue);
    work_unlock(stream_lock(stream));
    const anydsl_status_t status = queue_finish(queue, ticket);
    queue_unpin(queue);
    return status;
}

static anydsl_status_t wait_for_mark(struct stream *stream, enum wait_kind kind)
{
    struct queue *queue = stream_queue(stream);
    struct mark *mark = NULL;
    anydsl_status_t status = stream_mark_locked(stream, &mark);
    // A wait that would deadlock is refused, and the stream may then close at any time.
    const bool may_be_refused = mark && thread_waiter;
    if (may_be_refused)
        queue_pin(queue);
    work_unlock(stream_lock(stream));
    TRY(status);
    status = mark_wait_issued(mark);
    if (may_be_refused) {
        // A blocking copy that the driver has must not outlive its call.
        if (status != ANYDSL_OK)
            queue_drain(queue);
        queue_unpin(queue);
    }
    if (status == ANYDSL_OK) {
        mark_wait(mark, NO_DEADLINE);
        status = report_before(mark, kind);
    }
    mark_release(mark);
    return status;
}

/// A wait with a deadline ends by itself, and so is part of no deadlock.
static anydsl_status_t wait_with_deadline(struct stream *stream, int32_t id, enum wait_kind kind,
                                          uint64_t deadline_ns)
{
    struct mark *mark = NULL;
    anydsl_status_t status = stream_id(stream) == id
                                 ? stream_mark_end(stream, &mark)
                                 : fail(ANYDSL_INVALID_HANDLE, "stream %d was destroyed", id);
    work_unlock(stream_lock(stream));
    TRY(status);
    status = mark_wait(mark, deadline_ns)
                 ? report_before(mark, kind)
                 : fail(ANYDSL_TIMEOUT, "timed out: the stream's work is not complete yet");
    mark_release(mark);
    return status;
}

__attribute__((noinline)) static anydsl_status_t
wait_for_work(struct stream *stream, int32_t id, enum wait_kind kind, uint64_t deadline_ns)
{
    if (stream_device(stream)->platform->is_synchronous && passes_soon(stream_queue(stream)) &&
        !stream_has_failure(stream) && stream_id(stream) == id)
        return ANYDSL_OK;
    work_lock(stream_lock(stream));
    if (deadline_ns != NO_DEADLINE)
        return wait_with_deadline(stream, id, kind, deadline_ns);
    if (stream_id(stream) != id)
        return wait_for_destroyed(stream, id, kind);
    return stream_can_finish_natively(stream) ? wait_in_driver(stream)
                                              : wait_for_mark(stream, kind);
}

anydsl_status_t stream_wait(struct stream *stream, int32_t id, enum wait_kind kind)
{
    return stream_wait_until(stream, id, kind, NO_DEADLINE);
}

inline anydsl_status_t stream_wait_until(struct stream *stream, int32_t id, enum wait_kind kind,
                                         uint64_t deadline_ns)
{
    if (kind != WAIT_FOR_DEVICE)
        TRY(stream_check_not_captured(stream));
    if (stream == served_stream())
        return fail_self_wait();
    const anydsl_status_t status =
        stream_needs_no_wait(stream) ? ANYDSL_OK : wait_for_work(stream, id, kind, deadline_ns);
    publish(stream);
    return status == ANYDSL_OK ? device_check(stream_device(stream)) : status;
}

void streams_note_idle_visits(uint32_t count)
{
    // A count that is lost between two threads only delays the pruning.
    static _Atomic uint32_t visits;
    count += atomic_load_explicit(&visits, memory_order_relaxed);
    const bool prunes = count >= IDLE_VISITS_PER_PRUNING;
    atomic_store_explicit(&visits, prunes ? 0 : count, memory_order_relaxed);
    if (!prunes)
        return;
    // A driver does not tell unasked that work is done, and the program may never wait for it.
    for (struct busy_entry *entry = busy_first(); entry; entry = busy_next(entry))
        stream_request_fence(busy_stream(entry), busy_quiet_ticket(entry));
    busy_prune();
}

/// Waits for one stream of a device, and keeps the first failure.
static inline void wait_for_one(struct stream *stream, enum wait_kind kind, struct failure **first)
{
    const anydsl_status_t status = stream_wait(stream, stream_latest_id(stream), kind);
    if (status != ANYDSL_OK && !*first)
        *first = failure_capture(status);
}

static void wait_for_busy_streams(const struct device *device, struct failure **first)
{
    uint64_t last_turn = UINT64_MAX;
    uint32_t idle_visits = 0;
    for (struct busy_entry *entry = busy_first(); entry; entry = busy_next(entry)) {
        // A walk that is led back to the front finds streams that it has waited for, or whose work
        // came after the call.
        struct stream *stream = busy_stream(entry);
        const uint64_t turn = busy_turn(entry);
        if (turn >= last_turn || stream == device->default_stream)
            continue;
        last_turn = turn;
        idle_visits += stream_device(stream) != device || stream_is_idle(stream);
        if (stream_device(stream) == device)
            wait_for_one(stream, WAIT_FOR_DEVICE, first);
    }
    if (idle_visits > 0)
        streams_note_idle_visits(idle_visits);
}

/// Waits for what callbacks have passed on meanwhile, from newer streams to older ones.
static void wait_newest_first(const struct device *device, struct failure **first)
{
    for (struct stream *stream = stream_first(); stream; stream = stream_next(stream))
        if (stream_device(stream) == device && stream != device->default_stream &&
            !stream_is_idle(stream))
            wait_for_one(stream, WAIT_FOR_DEVICE, first);
}

anydsl_status_t streams_wait_for_device(const struct device *device)
{
    if (served_stream() && stream_device(served_stream()) == device)
        return fail_self_wait();
    TRY(streams_check_not_captured(device));
    struct failure *first = NULL;
    wait_for_busy_streams(device, &first);
    if (streams_feed_each_other())
        wait_newest_first(device, &first);
    // The caller is this stream's owner. Even if it is idle, this reports a lost device and writes
    // the trace.
    wait_for_one(device->default_stream, WAIT_FOR_STREAM, &first);
    struct failure *closed = failures_take_closed(device->id);
    if (first)
        failure_release(closed);
    return report(first ? first : closed, WAIT_FOR_DEVICE);
}
