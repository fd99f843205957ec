#include "toolchain/fusion_rule.h"

#include <string.h>

/// Whether each work item touches only its own point or, in a loop over k, its own column.
static bool is_own(const anydsl_access_t *access, anydsl_loop_order_t order)
{
    const int axes = order == ANYDSL_K_PARALLEL ? 3 : 2;
    for (int axis = 0; axis < axes; axis++)
        if (access->lo[axis] != 0 || access->hi[axis] != 0)
            return false;
    return !(access->mode & ANYDSL_ANYWHERE);
}

static bool overlap(const struct footprint *a, const struct footprint *b)
{
    return a->handle == b->handle && a->start < b->start + b->size && b->start < a->start + a->size;
}

static enum conflict_kind conflict_between(const struct footprint *earlier,
                                           const struct footprint *later, anydsl_loop_order_t order)
{
    const bool after_write = earlier->access.mode & ANYDSL_WRITE;
    const bool write_after = later->access.mode & ANYDSL_WRITE;
    if (!overlap(earlier, later) || !(after_write || write_after))
        return CONFLICT_NONE;
    if (!is_own(&later->access, order))
        return CONFLICT_LATER_NOT_OWN;
    if (!is_own(&earlier->access, order))
        return CONFLICT_EARLIER_NOT_OWN;
    return earlier->start == later->start && earlier->size == later->size ? CONFLICT_NONE
                                                                          : CONFLICT_RANGE;
}

struct conflict fusion_conflict(const struct pattern *earlier, const struct pattern *later)
{
    if (memcmp(earlier->grid, later->grid, sizeof later->grid) != 0)
        return (struct conflict){.kind = CONFLICT_GRID};
    if (memcmp(earlier->block, later->block, sizeof later->block) != 0)
        return (struct conflict){.kind = CONFLICT_BLOCK};
    if ((earlier->order == ANYDSL_K_PARALLEL) != (later->order == ANYDSL_K_PARALLEL))
        return (struct conflict){.kind = CONFLICT_ORDER};
    for (uint32_t i = 0; i < later->count; i++) {
        for (uint32_t j = 0; j < earlier->count; j++) {
            struct conflict conflict = {CONFLICT_NONE, &earlier->footprints[j],
                                        &later->footprints[i]};
            conflict.kind = conflict_between(conflict.earlier, conflict.later, later->order);
            if (conflict.kind != CONFLICT_NONE)
                return conflict;
        }
    }
    return (struct conflict){.kind = CONFLICT_NONE};
}
