#include "features/fusion/zones.h"

#include "base/numbers.h"

#include <string.h>

void zones_clear(struct zones *zones)
{
    zones->count = 0;
}

static bool lies_before(const struct zone *a, const struct zone *b)
{
    return a->handle != b->handle ? a->handle < b->handle : a->end <= b->start;
}

/// Replaces the zones that `added` overlaps by their union with it. True if one may conflict.
static bool add(struct zones *zones, struct zone added)
{
    struct zone *const end = zones->items + zones->count;
    struct zone *first = zones->items;
    for (struct zone *high = end; first < high;) {
        struct zone *middle = first + (high - first) / 2;
        if (lies_before(middle, &added))
            first = middle + 1;
        else
            high = middle;
    }
    struct zone merged = added;
    struct zone *next = first;
    for (; next < end && !lies_before(&added, next); next++) {
        merged.is_written |= next->is_written;
        merged.is_own &= next->is_own && next->start == added.start && next->end == added.end;
        merged.start = min_u64(merged.start, next->start);
        merged.end = max_u64(merged.end, next->end);
    }
    if (next != first + 1)
        memmove(first + 1, next, (size_t)(end - next) * sizeof *next);
    *first = merged;
    zones->count = zones->count + 1 - (uint32_t)(next - first);
    return next > first && merged.is_written && !merged.is_own;
}

bool zones_add(struct zones *zones, const struct pattern *pattern)
{
    bool may_conflict = false;
    for (uint32_t i = 0; i < pattern->count; i++) {
        const struct footprint *next = &pattern->footprints[i];
        // Once it is full, the summary lacks footprints, and doubts all.
        may_conflict |= zones->count == MAX_ZONES ||
                        add(zones, (struct zone){next->handle, next->start, next->end, next->writes,
                                                 next->is_own});
    }
    return may_conflict;
}
