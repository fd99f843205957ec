// Waiting for streams, and what becomes of their failures.
#include "base/clock.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"

void stream_advance(struct stream *stream, uint64_t ticket)
{
    uint64_t passed = stream->progress.passed;
    while (passed < ticket &&
           !atomic_compare_exchange_weak(&stream->progress.passed, &passed, ticket))
        continue;
}

anydsl_status_t stream_finish_queue(struct stream *stream, uint64_t ticket)
{
    struct device *device = stream->device;
    if (device_is_host(device))
        return ANYDSL_OK;
    bool has_work = stream->progress.passed < ticket || stream->exposed || stream->is_shared;
    if (has_work && !device->lost && device->platform->queue_finish(stream->queue) != ANYDSL_OK)
        device_lose(device);
    stream_advance(stream, ticket);
    return device_check(device);
}

void stream_nudge(struct stream *stream, uint64_t ticket)
{
    // The host notes its own progress, but never reaches a ticket that was taken back.
    if ((device_is_host(stream->device) && stream->submitted >= ticket) ||
        !work_try_lock(&stream->lock))
        return;
    if (stream->release_fence && mark_poll(stream->release_fence)) {
        mark_release(stream->release_fence);
        stream->release_fence = NULL;
    }
    // If this fails, the next nudge tries again.
    if (!stream->release_fence && stream->progress.passed < ticket && stream->id != STREAM_CLOSED)
        stream_mark_locked(stream, &stream->release_fence);
    work_unlock(&stream->lock);
}

void stream_fail(struct stream *stream, const struct command *command, struct failure *failure)
{
    if (stream->failure) {
        failure_release(failure);
    } else {
        stream->failure_ticket = command->ticket;
        stream->failure = failure;
    }
    unreported_add(stream, command->thread, command->ticket, stream->failure);
    spoiled_note(command, stream->failure);
}

static anydsl_status_t fail_self_wait(void)
{
    return fail(
        ANYDSL_INVALID_ARGUMENT,
        "a callback, kernel or packed call cannot wait for its own stream: that would deadlock");
}

anydsl_status_t stream_check_may_wait(const struct mark *mark)
{
    return mark->stream == served_stream() && mark->state == MARK_QUEUED ? fail_self_wait()
                                                                         : ANYDSL_OK;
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

anydsl_status_t stream_report(const struct mark *mark, enum wait_kind kind)
{
    if (!mark->failure && !mark_may_have_unreported(mark))
        return ANYDSL_OK;
    const anydsl_status_t earlier =
        report(unreported_take(mark->stream_id, mark->ticket, kind), kind);
    if (!mark->failure)
        return earlier;
    // Work after the mark may have been skipped, which whoever waits for that must still be told.
    struct stream *stream = mark->stream;
    work_lock(&stream->lock);
    if (stream->last_work <= mark->ticket)
        stream->forgiven = stream->submitted;
    work_unlock(&stream->lock);
    return report(failure_retain(mark->failure), kind);
}

void stream_wait_closed(struct stream *stream, uint64_t ticket, uint64_t deadline_ns)
{
    for (;;) {
        uint32_t token = event_count_prepare(&stream->closed);
        if (stream->progress.passed >= ticket || clock_ns() >= deadline_ns)
            return;
        event_count_wait(&stream->closed, token, deadline_ns);
    }
}

static bool is_closed(const struct wait *wait)
{
    const struct stream *stream = wait->object;
    return stream->progress.passed >= wait->number;
}

anydsl_status_t stream_await_closed(struct stream *stream, uint64_t ticket)
{
    struct wait wait = {
        .awaited = &stream->waiter, .is_over = is_closed, .object = stream, .number = ticket};
    if (!is_closed(&wait))
        TRY(wait_begin(&wait));
    stream_wait_closed(stream, ticket, NO_DEADLINE);
    wait_end(&wait);
    return ANYDSL_OK;
}

/// The driver's own wait is the fastest, but another submitter could keep it from ever returning,
/// and it may hide the failure of work that the user queued.
static bool can_finish_natively(const struct stream *stream)
{
    return !device_is_host(stream->device) && backlog_is_empty(stream) &&
           !stream_has_failure(stream) && !stream->exposed && !stream->has_many_submitters &&
           stream->submitter == known_thread_id;
}

/// Brief work on the host is over sooner than a mark could follow it.
static bool soon_idle(const struct stream *stream)
{
    const uint64_t ticket = stream->submitted;
    struct spin spin = {0};
    while (stream->progress.passed < ticket)
        if (!spin_again(&spin))
            return false;
    return !stream_has_failure(stream);
}

/// After a refused wait, so that a blocking copy does not outlive its call.
static void finish_what_the_driver_has(struct stream *stream)
{
    if (!stream->device->lost && stream->device->platform->queue_finish(stream->queue) != ANYDSL_OK)
        device_lose(stream->device);
}

static anydsl_status_t wait_for_work(struct stream *stream, int32_t id, enum wait_kind kind)
{
    if (device_is_host(stream->device) && soon_idle(stream) && stream->id == id)
        return ANYDSL_OK;
    work_lock(&stream->lock);
    const uint64_t ticket = stream->submitted;
    if (stream->id != id) {
        // Once it has closed and serves another id, its work is none of the caller's business.
        const bool closing = stream->latest_id == id;
        work_unlock(&stream->lock);
        if (closing)
            TRY(stream_await_closed(stream, ticket));
        return report(unreported_take(id, UINT64_MAX, kind), kind);
    }
    if (can_finish_natively(stream)) {
        // One more ticket passes what was released while others' work was on the queue.
        const uint64_t last = stream->is_shared ? ++stream->submitted : ticket;
        stream->finishers++;
        work_unlock(&stream->lock);
        anydsl_status_t status = stream_finish_queue(stream, last);
        stream->finishers--;
        return status;
    }
    struct mark *mark = NULL;
    anydsl_status_t status = stream_mark_locked(stream, &mark);
    // Destroying an event can undo a cycle, and then the stream may close under a refused thread.
    const bool may_finish = status == ANYDSL_OK && thread_waiter && !device_is_host(stream->device);
    if (may_finish)
        stream->finishers++;
    work_unlock(&stream->lock);
    TRY(status);
    status = mark_wait_issued(mark);
    if (may_finish) {
        if (status != ANYDSL_OK)
            finish_what_the_driver_has(stream);
        stream->finishers--;
    }
    if (status == ANYDSL_OK) {
        mark_wait(mark, NO_DEADLINE);
        status = stream_report(mark, kind);
    }
    mark_release(mark);
    return status;
}

anydsl_status_t stream_wait(struct stream *stream, int32_t id, enum wait_kind kind)
{
    if (stream == served_stream())
        return fail_self_wait();
    const bool is_idle = stream_is_idle(stream) && !stream->is_shared;
    anydsl_status_t status = is_idle ? ANYDSL_OK : wait_for_work(stream, id, kind);
    if (stream->observed)
        span_publish(stream);
    return status == ANYDSL_OK ? device_check(stream->device) : status;
}

static void keep_first_failure(anydsl_status_t status, struct failure **first)
{
    if (status != ANYDSL_OK && !*first)
        *first = failure_capture(status);
}

/// Waits for the device's busy streams, but for its default one.
static void synchronize_created(const struct device *device, struct failure **first)
{
    uint64_t last_turn = UINT64_MAX;
    uint32_t vain_looks = 0;
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next) {
        // Back at the front are streams that have had their turn, or whose work came after the
        // call.
        const uint64_t turn = stream->busy.turn;
        if (turn >= last_turn || stream == device->default_stream)
            continue;
        last_turn = turn;
        vain_looks += stream->device != device || stream_is_idle(stream);
        if (stream->device == device)
            keep_first_failure(stream_wait(stream, stream->latest_id, WAIT_FOR_DEVICE), first);
    }
    if (vain_looks > 0)
        busy_note_vain_looks(vain_looks);
}

/// Waits for what callbacks have passed on meanwhile, from newer streams to older ones.
static void synchronize_newest_first(const struct device *device, struct failure **first)
{
    for (struct stream *stream = all_streams; stream; stream = stream->next)
        if (stream->device == device && stream != device->default_stream && !stream_is_idle(stream))
            keep_first_failure(stream_wait(stream, stream->latest_id, WAIT_FOR_DEVICE), first);
}

anydsl_status_t stream_synchronize_all(struct device *device)
{
    if (served_stream() && served_stream()->device == device)
        return fail_self_wait();
    struct failure *first = NULL;
    synchronize_created(device, &first);
    if (device->streams.is_fed_by_streams)
        synchronize_newest_first(device, &first);
    // Even if it is idle, this reports a lost device and writes the trace.
    keep_first_failure(stream_synchronize(device->default_stream, device->id), &first);
    struct failure *closed = unreported_take_closed(device->id);
    if (first)
        failure_release(closed);
    return report(first ? first : closed, WAIT_FOR_DEVICE);
}

anydsl_status_t stream_expose(struct stream *stream, int32_t id, anydsl_native_t *native)
{
    if (device_is_host(stream->device))
        return fail(ANYDSL_UNSUPPORTED, "the host has no native queues");
    TRY(stream_lock(stream, id));
    struct mark *mark = NULL;
    anydsl_status_t status = ANYDSL_OK;
    if (!backlog_is_empty(stream) && stream != served_stream())
        status = stream_mark_locked(stream, &mark);
    if (status == ANYDSL_OK) {
        busy_join(stream);
        stream->exposed = true;
        stream->device->platform->queue_native(stream->queue, native);
    }
    work_unlock(&stream->lock);
    if (mark)
        status = mark_wait_issued(mark);
    mark_release(mark);
    return status;
}
