// The list of streams that may have work, with the released allocations that wait for each. It
// keeps synchronizing and releasing cheap beside many idle streams. A stream joins with its first
// command, and is pruned some time after its last.
#pragma once

#include "core/stream/runner.h"

struct pending_release;

/// A stream's place in the list.
struct busy_entry {
    struct stream *stream;
    struct work_lock *stream_lock;
    const struct queue *queue;
    const struct failures *failures;
    struct observer *observer;

    // Written under `memory_lock`.
    _Atomic(struct busy_entry *) next;
    _Atomic uint64_t turn;
    bool is_listed; // Also under the stream's lock.
    struct pending_release *first_pending, *last_pending;
    _Atomic uint64_t awaited_ticket;

    _Atomic uint64_t seen_ticket;
};

extern IN_THIS_LIBRARY _Atomic(struct busy_entry *) busy_entries;

void busy_init(struct busy_entry *entry, struct stream *stream, struct work_lock *stream_lock,
               const struct queue *queue, const struct failures *failures,
               struct observer *observer);

/// Both need the stream's lock.
void busy_join(struct busy_entry *entry);

static inline bool busy_is_listed(const struct busy_entry *entry)
{
    return entry->is_listed;
}

/// A walk needs no lock, and misses no entry. If the one that it stands on leaves and joins again,
/// it is led back to the front.
static inline struct busy_entry *busy_first(void)
{
    return busy_entries;
}

static inline struct busy_entry *busy_next(const struct busy_entry *entry)
{
    return entry->next;
}

static inline struct stream *busy_stream(const struct busy_entry *entry)
{
    return entry->stream;
}

/// Rises with each joining, and so falls along the list.
static inline uint64_t busy_turn(const struct busy_entry *entry)
{
    return entry->turn;
}

/// The last ticket that a release has waited for.
static inline uint64_t busy_awaited_ticket(const struct busy_entry *entry)
{
    return entry->awaited_ticket;
}

/// The stream's latest ticket, if it has had no other since the last call. Else 0.
uint64_t busy_quiet_ticket(struct busy_entry *entry);

/// Takes out the streams that have nothing left. Never blocks, but takes `memory_lock`.
void busy_prune(void);

/// Whether another library may be using memory on a default queue of the platform. Asking the
/// driver lets the memory be reused at once, where a mark would have to be waited for.
bool busy_has_shared_work(const struct platform *platform);

/// Keeps an allocation from `epoch` pending until each stream has passed the work that may know of
/// it. Counts the other streams in `*idle_visits`. Needs `memory_lock`. False without memory.
bool busy_defer_release(struct allocation *allocation, uint64_t epoch, bool has_shared_work,
                        uint32_t *idle_visits);

/// Lets go of the allocations whose tickets have passed.
void busy_finish_releases(void);
