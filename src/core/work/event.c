#include "core/work/event.h"

#include "core/stream/wait.h"

#include <inttypes.h>

// A waiting thread sleeps on the mark, so it looks this often whether the event was destroyed.
#define DESTROY_CHECK_NS (50 * NS_PER_MS)
#define UNRECORDED_WARNING_NS (5 * NS_PER_S)
// No small number or pointer is taken for a handle.
#define FIRST_HANDLE (UINT64_C(1) << 62)

struct handle_table event_handles = {
    .what = "events", .limit = 1 << 24, .first = FIRST_HANDLE, .last = 2 * FIRST_HANDLE - 1};
static struct event *free_events;
static struct leaf_lock table_lock; // Of these two.

/// NULL without memory.
static struct event *allocate_batch(void)
{
    enum { EVENTS_PER_BATCH = 64 };
    struct event *batch = calloc(EVENTS_PER_BATCH, sizeof *batch);
    for (size_t i = 0; batch && i + 1 < EVENTS_PER_BATCH; i++)
        batch[i].next_free = &batch[i + 1];
    return batch;
}

anydsl_status_t event_create(struct device *device, anydsl_event_t *handle)
{
    leaf_lock(&table_lock);
    if (!free_events)
        free_events = allocate_batch();
    struct event *event = free_events;
    const anydsl_status_t status =
        event ? handle_add(&event_handles, event, 0, handle) : fail_memory();
    if (status == ANYDSL_OK) {
        free_events = event->next_free;
        event->mark = NULL;
        atomic_store_explicit(&event->device, device, memory_order_release);
        atomic_store_explicit(&event->handle, *handle, memory_order_release);
    }
    leaf_unlock(&table_lock);
    return status;
}

static anydsl_status_t fail_dead(anydsl_event_t handle)
{
    return fail(ANYDSL_INVALID_HANDLE, "event %#" PRIx64 " was destroyed or never created", handle);
}

/// Locks a live event of `device`, or of any device for NULL.
static anydsl_status_t lock_event(const struct device *device, anydsl_event_t handle,
                                  struct event **result)
{
    struct event *event = handle ? handle_peek(&event_handles, handle) : NULL;
    if (!event)
        return fail_dead(handle);
    work_lock(&event->lock);
    anydsl_status_t status = ANYDSL_OK;
    if (event->handle != handle)
        status = fail_dead(handle);
    else if (event->device->inherited)
        status = fail(ANYDSL_NO_DEVICE, "event %#" PRIx64 " was created before fork", handle);
    else if (device && event->device != device)
        status = fail(ANYDSL_INVALID_ARGUMENT, "event %#" PRIx64 " belongs to device %d", handle,
                      event->device->id);
    if (status != ANYDSL_OK)
        work_unlock(&event->lock);
    *result = event;
    return status;
}

/// Gives a locked event `mark`, which this takes over, and unlocks it.
static void replace_mark(struct event *event, struct mark *mark)
{
    struct mark *old = event->mark;
    event->mark = mark;
    work_unlock(&event->lock);
    event_count_notify(&event->changed);
    mark_release(old);
}

anydsl_status_t event_destroy(const struct device *device, anydsl_event_t handle)
{
    struct event *event = NULL;
    TRY(lock_event(device, handle, &event));
    atomic_store_explicit(&event->stamped, 0, memory_order_release);
    event->handle = 0;
    replace_mark(event, NULL);
    leaf_lock(&table_lock);
    handle_remove(&event_handles, handle);
    event->next_free = free_events;
    free_events = event;
    leaf_unlock(&table_lock);
    return ANYDSL_OK;
}

anydsl_status_t event_record(struct stream *stream, int32_t id, anydsl_event_t handle)
{
    const struct device *device = stream_device(stream);
    struct event *event = NULL;
    TRY(lock_event(device, handle, &event));
    // A trace needs the mark, to show where a wait's arrow starts.
    if (device->platform->is_synchronous && stream_is_idle(stream) && !stream_observer(stream)) {
        atomic_store_explicit(&event->stamp_ns, clock_ns(), memory_order_relaxed);
        event->stamped = handle;
        replace_mark(event, NULL);
        return ANYDSL_OK;
    }
    // Queueing may wait for room, which must not block those who read the event.
    work_unlock(&event->lock);
    struct mark *mark = NULL;
    TRY(stream_mark(stream, id, &mark));
    const anydsl_status_t status = lock_event(device, handle, &event);
    if (status != ANYDSL_OK) {
        mark_release(mark);
        return status;
    }
    atomic_store_explicit(&event->stamped, 0, memory_order_release);
    replace_mark(event, mark);
    return ANYDSL_OK;
}

static anydsl_status_t read_event(const struct device *device, anydsl_event_t handle,
                                  struct event **event, struct event_state *state)
{
    TRY(lock_event(device, handle, event));
    *state = (struct event_state){
        .device = (*event)->device,
        .is_recorded = (*event)->mark || (*event)->stamped,
        .mark = mark_retain((*event)->mark),
        .stamp_ns = (*event)->stamp_ns,
    };
    work_unlock(&(*event)->lock);
    return ANYDSL_OK;
}

anydsl_status_t event_read(const struct device *device, anydsl_event_t handle,
                           struct event_state *state)
{
    struct event *event = NULL;
    return read_event(device, handle, &event, state);
}

anydsl_status_t event_enqueue_wait(struct stream *stream, int32_t id, anydsl_event_t handle)
{
    struct event_state state;
    TRY(stream_check_not_captured(stream));
    TRY(event_read(NULL, handle, &state));
    if (!state.is_recorded)
        return fail(ANYDSL_INVALID_ARGUMENT, "event %#" PRIx64 " was never recorded", handle);
    const anydsl_status_t status =
        state.mark ? stream_enqueue_wait(stream, id, state.mark) : ANYDSL_OK;
    mark_release(state.mark);
    return status;
}

/// Drivers count an event that was never recorded as complete. AnyDSL's host does not.
static bool awaits_first_record(const struct event_state *state)
{
    return !state->is_recorded && state->device->platform->is_driverless;
}

anydsl_status_t event_check(const struct device *device, anydsl_event_t handle, bool *complete)
{
    struct event_state state;
    TRY(event_read(device, handle, &state));
    *complete = state.mark ? mark_poll(state.mark) : !awaits_first_record(&state);
    mark_release(state.mark);
    return ANYDSL_OK;
}

static anydsl_status_t fail_timeout(anydsl_event_t handle)
{
    return fail(ANYDSL_TIMEOUT, "timed out: event %#" PRIx64 " is not complete yet", handle);
}

static anydsl_status_t wait_for_first_record(struct event *event, anydsl_event_t handle,
                                             uint64_t deadline_ns, struct event_state *state)
{
    uint64_t warning_ns =
        deadline_ns == NO_DEADLINE ? deadline_after(UNRECORDED_WARNING_NS) : NO_DEADLINE;
    for (;;) {
        const uint32_t token = event_count_prepare(&event->changed);
        TRY(event_read(NULL, handle, state));
        if (state->is_recorded)
            return ANYDSL_OK;
        const uint64_t now = clock_ns();
        if (now >= deadline_ns)
            return fail_timeout(handle);
        if (now >= warning_ns) {
            warn("still waiting for host event %#" PRIx64 ", which was never recorded", handle);
            warning_ns = NO_DEADLINE;
        }
        event_count_wait(&event->changed, token, min_u64(deadline_ns, warning_ns));
    }
}

static bool is_destroyed(anydsl_event_t handle)
{
    const struct event *event = handle_peek(&event_handles, handle);
    return !event || event->handle != handle;
}

static anydsl_status_t sleep_on_mark(anydsl_event_t handle, struct mark *mark, uint64_t deadline_ns)
{
    for (;;) {
        const uint64_t check_ns = deadline_after(DESTROY_CHECK_NS);
        const bool done = mark_wait(mark, min_u64(check_ns, deadline_ns));
        if (is_destroyed(handle))
            return fail_dead(handle);
        if (done)
            return ANYDSL_OK;
        if (deadline_ns <= check_ns)
            return fail_timeout(handle);
    }
}

static bool is_issued_or_destroyed(const struct wait *wait)
{
    return mark_state(wait->object) != MARK_IN_BACKLOG || is_destroyed(wait->number);
}

static anydsl_status_t wait_for_mark(anydsl_event_t handle, struct mark *mark, uint64_t timeout_ns,
                                     uint64_t deadline_ns)
{
    if (!mark_poll(mark)) {
        if (timeout_ns == 0)
            return fail_timeout(handle);
        TRY(stream_check_may_wait(mark));
        struct wait wait = {.awaited = mark_waiter(mark),
                            .is_over = is_issued_or_destroyed,
                            .object = mark,
                            .number = handle};
        // A wait with a deadline ends by itself, and so is part of no deadlock.
        if (thread_waiter && deadline_ns == NO_DEADLINE && !mark_is_soon_issued(mark))
            TRY(wait_begin(&wait));
        const anydsl_status_t status = sleep_on_mark(handle, mark, deadline_ns);
        wait_end(&wait);
        TRY(status);
    }
    return stream_end_wait(mark);
}

anydsl_status_t event_wait(const struct device *device, anydsl_event_t handle, uint64_t timeout_ns)
{
    const uint64_t deadline_ns = deadline_after(timeout_ns);
    struct event *event = NULL;
    struct event_state state;
    TRY(read_event(device, handle, &event, &state));
    if (awaits_first_record(&state))
        TRY(wait_for_first_record(event, handle, deadline_ns, &state));
    if (!state.mark)
        return ANYDSL_OK;
    const anydsl_status_t status = wait_for_mark(handle, state.mark, timeout_ns, deadline_ns);
    mark_release(state.mark);
    return status;
}
