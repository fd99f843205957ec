#include "features/fusion/fusion_rule.h"

#include <stdlib.h>
#include <string.h>

bool access_is_own(const anydsl_access_t *access, anydsl_loop_order_t order)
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

static int compare_starts(const struct footprint *a, const struct footprint *b)
{
    return a->handle != b->handle ? compare((uintptr_t)a->handle, (uintptr_t)b->handle)
                                  : compare(a->start, b->start);
}

static int compare_ranges(const struct footprint *a, const struct footprint *b)
{
    const int order = compare_starts(a, b);
    return order != 0 ? order : compare(a->size, b->size);
}

static int by_range_and_number(const void *left, const void *right)
{
    const struct footprint *a = left;
    const struct footprint *b = right;
    const int order = compare_ranges(a, b);
    return order != 0 ? order : compare(a->number, b->number);
}

void pattern_arrange(struct pattern *pattern)
{
    struct footprint *all = pattern->footprints;
    qsort(all, pattern->count, sizeof *all, by_range_and_number);
    uint32_t kept = 0;
    bool seen[2][2] = {0}; // Of this range, by whether an access writes and whether it is own.
    for (uint32_t i = 0; i < pattern->count; i++) {
        if (kept > 0 && compare_ranges(&all[kept - 1], &all[i]) != 0)
            memset(seen, 0, sizeof seen);
        const anydsl_access_t *access = &all[i].access;
        bool *known =
            &seen[(access->mode & ANYDSL_WRITE) != 0][access_is_own(access, pattern->order)];
        if (!*known)
            all[kept++] = all[i];
        *known = true;
    }
    pattern->count = kept;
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
    if (!access_is_own(&later->access, order))
        return CONFLICT_LATER_NOT_OWN;
    if (!access_is_own(&earlier->access, order))
        return CONFLICT_EARLIER_NOT_OWN;
    return earlier->start == later->start && earlier->size == later->size ? CONFLICT_NONE
                                                                          : CONFLICT_RANGE;
}

/// Keeps the conflict of the accesses that the user listed first, whatever their addresses.
static void consider(const struct footprint *earlier, const struct footprint *later,
                     anydsl_loop_order_t order, struct conflict *first)
{
    const enum conflict_kind kind = conflict_between(earlier, later, order);
    if (kind != CONFLICT_NONE &&
        (first->kind == CONFLICT_NONE || later->number < first->later->number ||
         (later == first->later && earlier->number < first->earlier->number)))
        *first = (struct conflict){kind, earlier, later};
}

/// `b` does not start before `a`.
static bool reaches(const struct footprint *a, const struct footprint *b)
{
    return a->handle == b->handle && b->start < a->start + a->size;
}

struct conflict fusion_conflict(const struct pattern *earlier, const struct pattern *later)
{
    if (memcmp(earlier->grid, later->grid, sizeof later->grid) != 0)
        return (struct conflict){.kind = CONFLICT_GRID};
    if (memcmp(earlier->block, later->block, sizeof later->block) != 0)
        return (struct conflict){.kind = CONFLICT_BLOCK};
    if ((earlier->order == ANYDSL_K_PARALLEL) != (later->order == ANYDSL_K_PARALLEL))
        return (struct conflict){.kind = CONFLICT_ORDER};

    // Going up the addresses, each footprint meets only those of the other launch that start in it.
    struct conflict first = {.kind = CONFLICT_NONE};
    const struct footprint *const earlier_end = earlier->footprints + earlier->count;
    const struct footprint *const later_end = later->footprints + later->count;
    const struct footprint *a = earlier->footprints;
    const struct footprint *b = later->footprints;
    while (a < earlier_end && b < later_end) {
        if (compare_starts(a, b) <= 0) {
            for (const struct footprint *other = b; other < later_end && reaches(a, other); other++)
                consider(a, other, later->order, &first);
            a++;
        } else {
            for (const struct footprint *other = a; other < earlier_end && reaches(b, other);
                 other++)
                consider(other, b, later->order, &first);
            b++;
        }
    }
    return first;
}
