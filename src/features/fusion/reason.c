#include "features/fusion/reason.h"

#include "base/text.h"

#include <inttypes.h>

static anydsl_status_t fail_extents(const char *what, const uint32_t *later,
                                    const uint32_t *earlier, uint32_t index)
{
    return fail(ANYDSL_UNSUPPORTED, "its %s is %u x %u x %u, but that of launch %u is %u x %u x %u",
                what, later[0], later[1], later[2], index, earlier[0], earlier[1], earlier[2]);
}

/// As in "reads argument 1 at i+1, k-1..k".
static void describe_access(const anydsl_access_t *access, struct text *reason)
{
    const bool reads = access->mode & ANYDSL_READ;
    const bool writes = access->mode & ANYDSL_WRITE;
    text_printf(reason, "%s%s%s argument %u", reads ? "reads" : "", reads && writes ? " and " : "",
                writes ? "writes" : "", access->arg);
    if (access->mode & ANYDSL_ANYWHERE) {
        text_append_string(reason, " anywhere");
        return;
    }
    const char *separator = " at ";
    for (int axis = 0; axis < 3; axis++) {
        const int32_t ends[] = {access->lo[axis], access->hi[axis]};
        if (ends[0] == 0 && ends[1] == 0)
            continue;
        for (int end = 0; end < (ends[0] == ends[1] ? 1 : 2); end++) {
            text_printf(reason, "%s%c", end == 0 ? separator : "..", "ijk"[axis]);
            if (ends[end] != 0)
                text_printf(reason, "%+d", ends[end]);
        }
        separator = ", ";
    }
}

static void describe_hazard(struct conflict conflict, uint32_t index, struct text *reason)
{
    const struct footprint *earlier = conflict.earlier;
    const struct footprint *later = conflict.later;
    text_printf(reason, "%s after %s: it ", later->writes ? "write" : "read",
                earlier->writes ? "write" : "read");
    describe_access(&later->access, reason);
    text_printf(reason, ", and launch %u ", index);
    describe_access(&earlier->access, reason);
    if (conflict.kind == CONFLICT_RANGE)
        text_printf(reason,
                    "; the two overlap without having the same base and size (%" PRIu64
                    " bytes at offset %+" PRId64 " against %" PRIu64 " bytes)",
                    later->end - later->start, (int64_t)(later->start - earlier->start),
                    earlier->end - earlier->start);
    else
        text_append_string(reason, ", which is the same memory; one work item would have to wait "
                                   "for another");
}

anydsl_status_t fail_conflict(struct conflict conflict, const struct pattern *earlier,
                              uint32_t index, const struct pattern *later)
{
    static const char *const orders[] = {[ANYDSL_K_PARALLEL] = "PARALLEL",
                                         [ANYDSL_K_FORWARD] = "FORWARD",
                                         [ANYDSL_K_BACKWARD] = "BACKWARD"};
    if (conflict.kind == CONFLICT_GRID)
        return fail_extents("grid", later->grid, earlier->grid, index);
    if (conflict.kind == CONFLICT_BLOCK)
        return fail_extents("block", later->block, earlier->block, index);
    if (conflict.kind == CONFLICT_ORDER)
        return fail(ANYDSL_UNSUPPORTED,
                    "its loop order over k is %s, but that of launch %u is %s; a work item owns a "
                    "point in one and a column in the other",
                    orders[later->order], index, orders[earlier->order]);
    struct text reason = {0};
    describe_hazard(conflict, index, &reason);
    const anydsl_status_t status =
        reason.failed ? fail_memory() : fail(ANYDSL_UNSUPPORTED, "%s", reason.data);
    text_free(&reason);
    return status;
}
