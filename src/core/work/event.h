// Events: handles to the latest mark that was recorded under them.
#pragma once

#include "base/clock.h"
#include "base/fork.h"
#include "core/stream/stream.h"

// A handle is a slot's index, above it the count of the slot's uses, and a flag on top.
enum {
    EVENT_INDEX_BITS = 24,
    EVENT_CHUNK_SLOTS = 1024,
    EVENT_CHUNK_COUNT = (1 << EVENT_INDEX_BITS) / EVENT_CHUNK_SLOTS,
};
#define EVENT_FLAG (UINT64_C(1) << 62)

/// Never freed, so a stale handle is safe to look up.
struct event_slot {
    // A host event that was recorded with nothing queued is just a time, and needs no lock.
    _Atomic anydsl_event_t stamped; // The handle while that is so, else 0.
    _Atomic uint64_t stamp_ns;

    struct work_lock lock;
    struct event_count changed;
    _Atomic anydsl_event_t handle; // Loses its flag when destroyed.
    struct device *device;
    struct mark *mark;
    struct event_slot *next_free;
};

extern _Atomic(struct event_slot *) event_chunks[EVENT_CHUNK_COUNT];

static inline struct event_slot *event_slot(anydsl_event_t event)
{
    uint32_t index = event & ((1U << EVENT_INDEX_BITS) - 1);
    struct event_slot *chunk = event_chunks[index / EVENT_CHUNK_SLOTS];
    return chunk && (event & EVENT_FLAG) ? &chunk[index % EVENT_CHUNK_SLOTS] : NULL;
}

/// The slot of a live host event that is just a time, if `id` is the host's. Else NULL.
static inline struct event_slot *event_stamped(int32_t id, anydsl_event_t event)
{
    struct event_slot *slot = event_slot(event);
    return slot && slot->stamped == event && id == ANYDSL_HOST ? slot : NULL;
}

/// Records such an event again if the host is idle. Else `event_record` has to.
static inline bool event_restamp(int32_t id, anydsl_event_t event)
{
    struct event_slot *slot = event_stamped(id, event);
    if (!slot || !stream_is_idle(open_devices[ANYDSL_HOST]->default_stream))
        return false;
    atomic_store_explicit(&slot->stamp_ns, clock_ns(), memory_order_relaxed);
    return true;
}

/// What an event stood for when it was looked at.
struct moment {
    struct device *device;
    bool recorded;
    struct mark *mark; // For the holder to release. NULL if it is just a time.
    uint64_t stamp_ns;
};

anydsl_status_t event_create(struct device *device, anydsl_event_t *event);
anydsl_status_t event_destroy(const struct device *device, anydsl_event_t event);
anydsl_status_t event_record(struct stream *stream, int32_t id, anydsl_event_t event);

// Here `device` is the one that the event must belong to, or NULL for any.

anydsl_status_t event_read(const struct device *device, anydsl_event_t event,
                           struct moment *moment);
anydsl_status_t event_check(const struct device *device, anydsl_event_t event, bool *complete);
anydsl_status_t event_wait(const struct device *device, anydsl_event_t event, uint64_t timeout_ns);

/// Gives `UINT64_MAX` for a pair that has no duration.
anydsl_status_t event_elapsed(const struct device *device, anydsl_event_t start, anydsl_event_t end,
                              uint64_t *ns);
anydsl_status_t event_host_time(anydsl_event_t event, struct host_time *time);
