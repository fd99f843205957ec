#include "core/trace/range.h"

#include "base/numbers.h"
#include "core/trace/trace.h"

struct range {
    struct range *outer;
    struct trace_event event;
};

struct range *range_create(const char *name, uint32_t depth)
{
    struct range *range = malloc(sizeof *range);
    const char *copy = range ? strdup(name) : NULL;
    if (!copy) {
        free(range);
        return NULL;
    }
    *range = (struct range){.event = {.name = copy, .detail = depth, .category = TRACE_RANGE}};
    return range;
}

void range_discard(struct range *range)
{
    if (range)
        trace_event_release(&range->event);
    free(range);
}

void range_begin(struct range **innermost, struct range *range, uint32_t track, uint64_t ns)
{
    range->event.track = track;
    range->event.start_ns = ns;
    range->outer = *innermost;
    *innermost = range;
}

void ranges_end(struct range **innermost, uint32_t depth, uint64_t ns)
{
    while (*innermost && (*innermost)->event.detail >= depth) {
        struct range *range = *innermost;
        *innermost = range->outer;
        range->event.end_ns = max_u64(ns, range->event.start_ns);
        trace_add(&range->event);
        free(range);
    }
}
