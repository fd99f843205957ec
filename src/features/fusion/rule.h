// The safety rule: when two launches may run as one, in which each work item does the first and
// then the second, and waits for no other item.
#pragma once

#include <anydsl_runtime.h>

/// An access, and the memory that it stands for.
struct footprint {
    uintptr_t handle;    // Of a buffer that has no address, or 0.
    uint64_t start, end; // Offsets in such a buffer, else addresses.
    uint32_t number;     // Of the access, among those of its launch.
    bool writes, is_own; // Set by `pattern_prepare`.
    anydsl_access_t access;
};

/// All that the rule knows of a launch. A plain record.
struct pattern {
    uint32_t grid[3], block[3];
    anydsl_loop_order_t order;
    uint32_t count;
    struct footprint *footprints;
};

/// Sorts the footprints by address, and moves those that tell the rule nothing new past `count`.
void pattern_prepare(struct pattern *pattern);

enum conflict_kind {
    CONFLICT_NONE,
    CONFLICT_GRID,
    CONFLICT_BLOCK,
    CONFLICT_ORDER,
    CONFLICT_NOT_OWN, // One of the two accesses reaches another work item's memory.
    CONFLICT_RANGE,   // Both are own, but a work item owns other bytes in each.
};

struct conflict {
    enum conflict_kind kind;
    const struct footprint *earlier, *later; // For the last two kinds.
};

/// The first thing that keeps `later` out of a group that has `earlier` in it. Both are prepared.
struct conflict fusion_conflict(const struct pattern *earlier, const struct pattern *later);

/// The size of the ranges that two prepared patterns both have. One of unknown size counts as 1.
uint64_t pattern_shared_bytes(const struct pattern *a, const struct pattern *b);
