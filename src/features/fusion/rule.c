#include "features/fusion/rule.h"

#include <stdlib.h>
#include <string.h>

/// Whether each work item touches only its own point or, in a loop over k, its own column.
static bool access_is_own(const anydsl_access_t *access, anydsl_loop_order_t order)
{
    const int axes = order == ANYDSL_K_PARALLEL ? 3 : 2;
    for (int axis = 0; axis < axes; axis++)
        if (access->lo[axis] != 0 || access->hi[axis] != 0)
            return false;
    return !(access->mode & ANYDSL_ANYWHERE);
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static bool have_one_range(const struct footprint *a, const struct footprint *b)
{
    return a->handle == b->handle && a->start == b->start && a->end == b->end;
}

static int by_range_and_number(const void *left, const void *right)
{
    const struct footprint *a = left;
    const struct footprint *b = right;
    if (a->handle != b->handle)
        return compare(a->handle, b->handle);
    if (a->start != b->start)
        return compare(a->start, b->start);
    return a->end != b->end ? compare(a->end, b->end) : compare(a->number, b->number);
}

void pattern_prepare(struct pattern *pattern)
{
    struct footprint *all = pattern->footprints;
    qsort(all, pattern->count, sizeof *all, by_range_and_number);
    uint32_t kept = 0;
    bool seen[2][2] = {0}; // Of this range, by whether an access writes and whether it is own.
    for (struct footprint *next = all; next < all + pattern->count; next++) {
        if (kept > 0 && !have_one_range(&all[kept - 1], next))
            memset(seen, 0, sizeof seen);
        next->writes = next->access.mode & ANYDSL_WRITE;
        next->is_own = access_is_own(&next->access, pattern->order);
        bool *is_known = &seen[next->writes][next->is_own];
        if (!*is_known && next != &all[kept++]) {
            const struct footprint needless = all[kept - 1];
            all[kept - 1] = *next;
            *next = needless;
        }
        *is_known = true;
    }
    pattern->count = kept;
}

static enum conflict_kind conflict_between(const struct footprint *a, const struct footprint *b)
{
    const bool overlap = a->handle == b->handle && a->start < b->end && b->start < a->end;
    if (!(a->writes || b->writes) || !overlap)
        return CONFLICT_NONE;
    if (!a->is_own || !b->is_own)
        return CONFLICT_NOT_OWN;
    return have_one_range(a, b) ? CONFLICT_NONE : CONFLICT_RANGE;
}

/// Keeps the conflict of the accesses that the user listed first, whatever their addresses.
static inline void consider(const struct footprint *earlier, const struct footprint *later,
                            struct conflict *first)
{
    const enum conflict_kind kind = conflict_between(earlier, later);
    if (kind != CONFLICT_NONE &&
        (first->kind == CONFLICT_NONE || later->number < first->later->number ||
         (later == first->later && earlier->number < first->earlier->number)))
        *first = (struct conflict){kind, earlier, later};
}

/// In the order of `pattern_prepare`, whether `a` ends before `b` starts.
static bool lies_before(const struct footprint *a, const struct footprint *b)
{
    return a->handle != b->handle ? a->handle < b->handle : a->end <= b->start;
}

struct conflict fusion_conflict(const struct pattern *earlier, const struct pattern *later)
{
    if (memcmp(earlier->grid, later->grid, sizeof later->grid) != 0)
        return (struct conflict){.kind = CONFLICT_GRID};
    if (memcmp(earlier->block, later->block, sizeof later->block) != 0)
        return (struct conflict){.kind = CONFLICT_BLOCK};
    if ((earlier->order == ANYDSL_K_PARALLEL) != (later->order == ANYDSL_K_PARALLEL))
        return (struct conflict){.kind = CONFLICT_ORDER};

    // Both lists ascend, so what lies before one footprint also lies before all that follow it.
    struct conflict first = {.kind = CONFLICT_NONE};
    const struct footprint *const end = earlier->footprints + earlier->count;
    const struct footprint *nearest = earlier->footprints;
    for (const struct footprint *b = later->footprints; b < later->footprints + later->count; b++) {
        while (nearest < end && lies_before(nearest, b))
            nearest++;
        for (const struct footprint *a = nearest; a < end && !lies_before(b, a); a++)
            consider(a, b, &first);
    }
    return first;
}

uint64_t pattern_shared_bytes(const struct pattern *a, const struct pattern *b)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        const struct footprint *own = &a->footprints[i];
        if (have_one_range(own, &b->footprints[j])) {
            bytes += own->end == UINT64_MAX ? 1 : own->end - own->start;
            i++;
        } else if (by_range_and_number(own, &b->footprints[j]) < 0) {
            i++;
        } else {
            j++;
        }
    }
    return bytes;
}
