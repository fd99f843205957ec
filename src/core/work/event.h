// Events: handles to the latest mark that was recorded under them.
#pragma once

#include "base/handle_table.h"
#include "core/stream/stream.h"
#include "os/clock.h"

/// Reused but never freed, so a stale handle is safe to look up. Only event.c and the inline
/// functions here touch it.
struct event {
    // On a synchronous platform, an event that was recorded with nothing queued is just a time
    // stamp. It then needs no lock, and costs little more than reading the clock.
    _Atomic anydsl_event_t stamped; // The handle while that is so, else 0.
    _Atomic uint64_t stamp_ns;

    struct work_lock lock;
    struct event_count changed;
    _Atomic anydsl_event_t handle; // 0 once destroyed.
    _Atomic(struct device *) device;
    union {
        struct mark *mark;
        struct event *next_free;
    };
};

extern IN_THIS_LIBRARY struct handle_table event_handles;

/// The event, if it is a time stamp of the device with the plain id `id`. Else NULL.
static inline struct event *event_if_stamp(int32_t id, anydsl_event_t handle)
{
    struct event *event = handle_peek(&event_handles, handle);
    return event && handle && event->stamped == handle && event->device->id == id ? event : NULL;
}

static inline uint64_t event_stamp_ns(const struct event *event)
{
    return event->stamp_ns;
}

/// Records such an event again if its default stream is idle. Else `event_record` has to.
static inline bool event_restamp(int32_t id, anydsl_event_t handle)
{
    struct event *event = event_if_stamp(id, handle);
    if (!event || !stream_is_idle(event->device->default_stream))
        return false;
    // No lock is taken, so only this shows the thread's earlier writes to whoever sees the time.
    atomic_store_explicit(&event->stamp_ns, clock_ns(), memory_order_release);
    return true;
}

/// What an event stood for when it was looked at.
struct event_state {
    struct device *device;
    bool is_recorded;
    struct mark *mark; // For the caller to release. NULL for a time stamp.
    uint64_t stamp_ns;
};

anydsl_status_t event_create(struct device *device, anydsl_event_t *handle);
anydsl_status_t event_destroy(const struct device *device, anydsl_event_t handle);
anydsl_status_t event_record(struct stream *stream, int32_t id, anydsl_event_t handle);

/// Orders a stream after the event's latest record.
anydsl_status_t event_enqueue_wait(struct stream *stream, int32_t id, anydsl_event_t handle);

// Here `device` is the one that the event must belong to, or NULL for any.

anydsl_status_t event_read(const struct device *device, anydsl_event_t handle,
                           struct event_state *state);
anydsl_status_t event_check(const struct device *device, anydsl_event_t handle, bool *complete);
anydsl_status_t event_wait(const struct device *device, anydsl_event_t handle, uint64_t timeout_ns);
