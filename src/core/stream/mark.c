#include "core/stream/mark.h"

#include "base/clock.h"
#include "core/stream/stream.h"

enum { MARKS_PER_BATCH = 32 }; // Enough for a stream's back-pressure and synchronization.

// Drivers may skip the notice of a failed mark, and none promises how soon a notice comes. So a
// waiter also looks after a share of the time that it has waited, and at least this often.
#define NOTICE_TIMEOUT_NS (50 * NS_PER_MS)
enum { PAUSES_PER_WAIT = 4 };
// Without notices, a waiter polls without pause while a sleep would add much to the wait.
#define BUSY_POLL_NS NS_PER_MS
#define POLL_INTERVAL_NS (50 * NS_PER_US)

static void deliver_notice(struct notice *notice)
{
    struct mark *mark = (struct mark *)notice;
    mark->notice_expected = false;
    event_count_notify(&mark->changed);
}

static void recycle(struct mark *mark)
{
    _Atomic(struct mark *) *free_marks = &mark->stream->free_marks;
    struct mark *first = atomic_load_explicit(free_marks, memory_order_relaxed);
    do
        mark->next_free = first;
    while (!atomic_compare_exchange_weak(free_marks, &first, mark));
}

bool mark_add_batch(struct stream *stream)
{
    struct mark *batch = calloc(MARKS_PER_BATCH, sizeof *batch);
    for (size_t i = 0; batch && i < MARKS_PER_BATCH; i++) {
        batch[i].notice.deliver = deliver_notice;
        batch[i].stream = stream;
        batch[i].pooled = true;
        recycle(&batch[i]);
    }
    return batch != NULL;
}

struct mark *mark_create(struct stream *stream, uint64_t ticket)
{
    if (!stream->free_marks && !mark_add_batch(stream))
        return NULL;
    // Only the holder of the stream's lock takes marks, so the first cannot leave and come back.
    struct mark *mark = stream->free_marks;
    while (!atomic_compare_exchange_weak(&stream->free_marks, &mark, mark->next_free))
        continue;

    mark->ticket = ticket;
    mark->stream_id = stream->latest_id;
    mark->generation = fork_generation;
    mark->native = NULL;
    mark->host_ns = mark->error_ns = 0;
    atomic_store_explicit(&mark->references, 1, memory_order_relaxed);
    atomic_store_explicit(&mark->state, MARK_QUEUED, memory_order_relaxed);
    atomic_store_explicit(&mark->failure, NULL, memory_order_relaxed);
    atomic_store_explicit(&mark->notice_requested, false, memory_order_relaxed);
    atomic_store_explicit(&mark->notice_expected, false, memory_order_relaxed);
    return mark;
}

struct mark *mark_adopt(struct stream *stream, void *native)
{
    struct mark *mark = calloc(1, sizeof *mark);
    if (!mark) {
        stream->device->platform->mark_drop(stream->device->native, native);
        return NULL;
    }
    mark->stream = stream;
    mark->generation = fork_generation;
    mark->native = native;
    atomic_init(&mark->references, 1);
    atomic_init(&mark->state, MARK_ISSUED);
    return mark;
}

void mark_release(struct mark *mark)
{
    if (!mark || atomic_fetch_sub(&mark->references, 1) != 1)
        return;
    const struct device *device = mark->stream->device;
    if (mark->native && !device->inherited)
        device->platform->mark_drop(device->native, mark->native);
    failure_release(mark->failure);
    if (mark->pooled)
        recycle(mark);
    else
        free(mark);
}

/// Takes over `failure`, unless the mark has one.
static void attach_failure(struct mark *mark, struct failure *failure)
{
    struct failure *none = NULL;
    if (failure && !atomic_compare_exchange_strong(&mark->failure, &none, failure))
        failure_release(failure);
}

static void set_state(struct mark *mark, enum mark_state state)
{
    mark->state = state;
    event_count_notify(&mark->changed);
}

void mark_issue(struct mark *mark, struct failure *failure)
{
    struct stream *stream = mark->stream;
    struct device *device = stream->device;
    attach_failure(mark, failure_retain(failure));
    if (device_is_host(device)) {
        mark->host_ns = clock_ns();
    } else {
        anydsl_status_t status = device_check(device);
        if (status == ANYDSL_OK)
            status = device_result(device, device->platform->mark(stream->queue, &mark->native));
        if (status == ANYDSL_OK) {
            set_state(mark, MARK_ISSUED);
            return;
        }
        mark->native = NULL;
        attach_failure(mark, failure_capture(status));
        // A done mark vouches for all earlier work, with or without the driver's help.
        stream_finish_queue(stream, mark->ticket);
    }
    stream_advance(stream, mark->ticket);
    set_state(mark, MARK_DONE);
}

bool mark_may_have_unreported(const struct mark *mark)
{
    // A stream gives up its id before it leaves its notes to the device.
    return mark->stream->unreported > 0 || mark->stream->id != mark->stream_id;
}

bool mark_poll(struct mark *mark)
{
    enum mark_state state = mark->state;
    if (state == MARK_DONE)
        return true;
    struct device *device = mark->stream->device;
    if (mark->generation != fork_generation) {
        attach_failure(mark, failure_capture(fail_before_fork()));
    } else if (state == MARK_QUEUED) {
        return false;
    } else {
        bool done = false;
        if (device->platform->mark_poll(device->native, mark->native, &done) != ANYDSL_OK) {
            device_lose(device);
            done = false;
        }
        if (!done && !device->lost)
            return false;
        if (!done)
            attach_failure(mark, failure_retain(device->lost));
        stream_advance(mark->stream, mark->ticket);
    }
    set_state(mark, MARK_DONE);
    return true;
}

static void request_notice(struct mark *mark)
{
    const struct device *device = mark->stream->device;
    if (!device->platform->mark_notify || atomic_exchange(&mark->notice_requested, true))
        return;
    mark->notice_expected = true;
    if (!device->platform->mark_notify(device->native, mark->native, &mark->notice))
        deliver_notice(&mark->notice);
}

bool mark_is_soon_issued(const struct mark *mark)
{
    struct spin spin = {0};
    while (mark->state == MARK_QUEUED)
        if (!spin_again(&spin))
            return false;
    return true;
}

/// Whether the mark left the backlog before the deadline.
static bool sleep_until_issued(struct mark *mark, uint64_t deadline_ns)
{
    while (mark->state == MARK_QUEUED) {
        uint32_t token = event_count_prepare(&mark->changed);
        if (mark->state != MARK_QUEUED)
            break;
        if (clock_ns() >= deadline_ns)
            return false;
        event_count_wait(&mark->changed, token, deadline_ns);
    }
    return true;
}

static bool is_issued(const struct wait *wait)
{
    const struct mark *mark = wait->object;
    return mark->state != MARK_QUEUED;
}

anydsl_status_t mark_wait_issued(struct mark *mark)
{
    if (mark_is_soon_issued(mark))
        return ANYDSL_OK;
    struct wait wait = {.awaited = &mark->stream->waiter, .is_over = is_issued, .object = mark};
    TRY(wait_begin(&wait));
    sleep_until_issued(mark, NO_DEADLINE);
    wait_end(&wait);
    return ANYDSL_OK;
}

bool mark_wait(struct mark *mark, uint64_t deadline_ns)
{
    if (mark_poll(mark))
        return true;
    if (!mark_is_soon_issued(mark) && !sleep_until_issued(mark, deadline_ns))
        return false;
    if (mark->state == MARK_DONE)
        return true;

    request_notice(mark);
    const uint64_t start_ns = clock_ns();
    for (uint64_t now = start_ns;; now = clock_ns()) {
        bool sleeps = mark->notice_expected || now - start_ns > BUSY_POLL_NS;
        uint32_t token = sleeps ? event_count_prepare(&mark->changed) : 0;
        uint64_t pause_ns = POLL_INTERVAL_NS;
        if (mark->notice_expected)
            pause_ns = min_u64(pause_ns + (now - start_ns) / PAUSES_PER_WAIT, NOTICE_TIMEOUT_NS);
        if (mark_poll(mark))
            return true;
        if (now >= deadline_ns)
            return false;
        if (sleeps)
            event_count_wait(&mark->changed, token, min_u64(deadline_ns, now + pause_ns));
        else
            sched_yield();
    }
}

anydsl_status_t mark_await(struct mark *mark)
{
    TRY(mark_wait_issued(mark));
    mark_wait(mark, NO_DEADLINE);
    return ANYDSL_OK;
}
