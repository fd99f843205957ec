#include "features/fusion/fusion_zones.h"

#include "base/error.h"
#include "base/numbers.h"

#include <search.h>
#include <stdlib.h>

/// The union of footprints that overlap.
struct zone {
    uintptr_t handle;
    uint64_t start, end;
    bool is_own; // Each of them is own, and has exactly this range.
};

static struct zone zone_of(const struct footprint *footprint, anydsl_loop_order_t order)
{
    return (struct zone){(uintptr_t)footprint->handle, footprint->start,
                         footprint->start + footprint->size,
                         access_is_own(&footprint->access, order)};
}

static bool have_one_range(const struct zone *a, const struct zone *b)
{
    return a->start == b->start && a->end == b->end;
}

/// Zones that overlap are equal, and so are empty ones in one place.
static int compare(const void *left, const void *right)
{
    const struct zone *a = left;
    const struct zone *b = right;
    if (a->handle != b->handle)
        return a->handle < b->handle ? -1 : 1;
    return (b->end <= a->start) - (a->end <= b->start);
}

/// Whether a work item owns the same bytes in both.
static bool agree(const struct zone *a, const struct zone *b)
{
    return a->is_own && b->is_own && have_one_range(a, b);
}

static anydsl_status_t add(void **tree, struct zone added)
{
    struct zone *zone = malloc(sizeof *zone);
    if (!zone)
        return fail_memory();
    *zone = added;
    struct zone **node = NULL;
    while ((node = tsearch(zone, tree, compare)) && *node != zone) {
        struct zone *other = *node;
        zone->is_own = agree(zone, other);
        zone->start = min_u64(zone->start, other->start);
        zone->end = max_u64(zone->end, other->end);
        if (have_one_range(zone, other)) {
            other->is_own = zone->is_own;
            free(zone);
            return ANYDSL_OK;
        }
        tdelete(other, tree, compare);
        free(other);
    }
    if (node)
        return ANYDSL_OK;
    free(zone);
    return fail_memory();
}

anydsl_status_t zones_add(struct zones *zones, const struct pattern *pattern)
{
    for (uint32_t i = 0; i < pattern->count; i++) {
        const struct zone zone = zone_of(&pattern->footprints[i], pattern->order);
        TRY(add(&zones->touched, zone));
        if (pattern->footprints[i].access.mode & ANYDSL_WRITE)
            TRY(add(&zones->written, zone));
    }
    return ANYDSL_OK;
}

bool zones_conflict(const struct zones *zones, const struct pattern *later)
{
    for (uint32_t i = 0; i < later->count; i++) {
        const bool writes = later->footprints[i].access.mode & ANYDSL_WRITE;
        const struct zone zone = zone_of(&later->footprints[i], later->order);
        struct zone *const *other =
            tfind(&zone, writes ? &zones->touched : &zones->written, compare);
        if (other && (*other)->start < zone.end && !agree(&zone, *other))
            return true;
    }
    return false;
}

void zones_free(struct zones *zones)
{
    tdestroy(zones->touched, free);
    tdestroy(zones->written, free);
}
