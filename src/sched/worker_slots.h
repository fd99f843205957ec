// The threads of one job, each in a slot with a range of the items that nobody has started yet.
// The job's owner has slot 0. A thread that leaves the job and comes back gets its old slot.
#pragma once

#include "base/numbers.h"

#include <stdatomic.h>
#include <stddef.h>

struct range {
    uint32_t begin, end;
};

struct worker_slot {
    _Alignas(CACHE_LINE) _Atomic uint64_t range; // Packed, so that it changes in one step.
    _Atomic(const void *) thread;                // Any address that identifies it.
};

/// Starts zeroed, but for `array`, which has a zeroed slot for each thread of the pool.
struct worker_slots {
    struct worker_slot *array;
    atomic_uint taken, limit;
};

static inline uint64_t range_pack(uint32_t begin, uint32_t end)
{
    return (uint64_t)end << 32 | begin;
}

static inline struct range range_unpack(uint64_t packed)
{
    return (struct range){(uint32_t)packed, (uint32_t)(packed >> 32)};
}

static inline uint32_t range_size(struct range range)
{
    return range.end - range.begin;
}

static inline uint32_t slots_taken(const struct worker_slots *slots)
{
    return atomic_load(&slots->taken);
}

static inline uint32_t slots_limit(const struct worker_slots *slots)
{
    return atomic_load_explicit(&slots->limit, memory_order_relaxed);
}

static inline struct range slots_range(const struct worker_slots *slots, uint32_t slot)
{
    return range_unpack(atomic_load(&slots->array[slot].range));
}

/// Frees all slots, and gives slot 0 the items [0, count). Comes before the job is published.
static inline void slots_reset(struct worker_slots *slots, uint32_t limit, uint32_t count)
{
    for (uint32_t i = slots_taken(slots); i > 1; i--)
        atomic_store_explicit(&slots->array[i - 1].thread, NULL, memory_order_relaxed);
    atomic_store_explicit(&slots->limit, limit, memory_order_relaxed);
    atomic_store_explicit(&slots->taken, 1, memory_order_relaxed);
    atomic_store_explicit(&slots->array[0].range, range_pack(0, count), memory_order_relaxed);
}

/// Takes up to `size` items from the front of a slot's range. False if it is empty. With
/// `leave_half` it leaves at least half, so that the last items can be shared one by one.
static inline bool slots_take(struct worker_slots *slots, uint32_t slot, uint64_t size,
                              bool leave_half, struct range *taken)
{
    _Atomic uint64_t *word = &slots->array[slot].range;
    uint64_t packed = atomic_load(word);
    do {
        *taken = range_unpack(packed);
        const uint32_t left = range_size(*taken);
        if (left == 0)
            return false;
        size = min_u64(size, leave_half && left > 1 ? left / 2 : left);
    } while (!atomic_compare_exchange_weak(word, &packed, packed + size));
    taken->end = taken->begin + (uint32_t)size;
    return true;
}

/// Adds `count` items to the back of slot 0's range, and returns the first.
static inline uint32_t slots_append(struct worker_slots *slots, uint32_t count)
{
    return range_unpack(atomic_fetch_add(&slots->array[0].range, range_pack(0, count))).end;
}

/// Moves the back half of another slot's range to the empty one of `thief`, and returns how many
/// items that is. 0 if no range has more than `too_few`.
uint32_t slots_steal(struct worker_slots *slots, uint32_t thief, uint64_t too_few);

bool slots_have_items(const struct worker_slots *slots);
uint32_t slots_free(const struct worker_slots *slots);

/// The slot that a helper has, or 0 for none.
uint32_t slots_find(const struct worker_slots *slots, const void *thread);

/// The slot that a helper has, or else a free one. 0 if all are taken.
uint32_t slots_join(struct worker_slots *slots, const void *thread);
