// When two launches may run as one: each work item does the first and then the second, and waits
// for no other item.
#pragma once

#include <anydsl_runtime.h>

/// An access, and the memory that it stands for.
struct footprint {
    anydsl_access_t access;
    const void *handle;   // Of a buffer that has no address, or NULL.
    uint64_t start, size; // Their sum does not overflow.
    uint32_t number;      // Of the access, among those of its launch.
};

/// All that the rule knows of a launch.
struct pattern {
    uint32_t grid[3], block[3];
    anydsl_loop_order_t order;
    uint32_t count;
    struct footprint *footprints;
};

/// Whether each work item touches only its own point or, in a loop over k, its own column.
bool access_is_own(const anydsl_access_t *access, anydsl_loop_order_t order);

/// Orders the footprints by address, and drops those that tell the rule nothing new.
void pattern_arrange(struct pattern *pattern);

enum conflict_kind {
    CONFLICT_NONE,
    CONFLICT_GRID,
    CONFLICT_BLOCK,
    CONFLICT_ORDER,
    CONFLICT_LATER_NOT_OWN,
    CONFLICT_EARLIER_NOT_OWN,
    CONFLICT_RANGE, // Both are own, but a work item owns other bytes in each.
};

struct conflict {
    enum conflict_kind kind;
    const struct footprint *earlier, *later; // From `CONFLICT_LATER_NOT_OWN` on.
};

/// The first thing that keeps `later` out of a group that has `earlier` in it. Both are arranged.
struct conflict fusion_conflict(const struct pattern *earlier, const struct pattern *later);
