#include "sched/worker_slots.h"

enum { STEAL_CANDIDATES = 4 }; // A thief picks the longest of this many ranges.

uint32_t slots_steal(struct worker_slots *slots, uint32_t thief, uint64_t too_few)
{
    for (;;) {
        const uint32_t taken = slots_taken(slots);
        uint32_t victim = 0;
        struct range longest = {0, 0};
        for (uint32_t i = 1, found = 0; i < taken && found < STEAL_CANDIDATES; i++) {
            const uint32_t slot = (thief + taken - i) % taken;
            const struct range range = slots_range(slots, slot);
            found += range_size(range) > 0;
            if (range_size(range) > range_size(longest)) {
                longest = range;
                victim = slot;
            }
        }
        if (range_size(longest) <= too_few)
            return 0;
        const uint32_t middle = longest.begin + range_size(longest) / 2;
        uint64_t expected = range_pack(longest.begin, longest.end);
        if (atomic_compare_exchange_strong(&slots->array[victim].range, &expected,
                                           range_pack(longest.begin, middle))) {
            atomic_store(&slots->array[thief].range, range_pack(middle, longest.end));
            return longest.end - middle;
        }
    }
}

bool slots_have_items(const struct worker_slots *slots)
{
    for (uint32_t i = 0, taken = slots_taken(slots); i < taken; i++)
        if (range_size(slots_range(slots, i)) > 0)
            return true;
    return false;
}

uint32_t slots_free(const struct worker_slots *slots)
{
    const uint32_t limit = slots_limit(slots);
    const uint32_t taken = slots_taken(slots);
    return limit > taken ? limit - taken : 0;
}

/// A thread looks only for what it has stored itself, so no order is needed.
uint32_t slots_find(const struct worker_slots *slots, const void *thread)
{
    for (uint32_t i = 1, taken = slots_taken(slots); i < taken; i++)
        if (atomic_load_explicit(&slots->array[i].thread, memory_order_relaxed) == thread)
            return i;
    return 0;
}

uint32_t slots_join(struct worker_slots *slots, const void *thread)
{
    const uint32_t own = slots_find(slots, thread);
    for (uint32_t slot = slots_taken(slots); own == 0 && slot < slots_limit(slots);) {
        if (atomic_compare_exchange_weak(&slots->taken, &slot, slot + 1)) {
            atomic_store_explicit(&slots->array[slot].thread, thread, memory_order_relaxed);
            return slot;
        }
    }
    return own;
}
