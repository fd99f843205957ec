#include "core/work/event_time.h"

#include "core/timing/clock_map.h"
#include "core/work/event.h"

#include <inttypes.h>

static bool has_time(const struct event_state *state)
{
    if (!state->mark)
        return state->is_recorded;
    return mark_poll(state->mark) && !mark_failure(state->mark);
}

static anydsl_status_t host_time_of(const struct event_state *state, struct host_time *time)
{
    if (state->mark)
        return clock_map_locate(state->mark, time);
    *time = (struct host_time){.ns = state->stamp_ns};
    return ANYDSL_OK;
}

static anydsl_status_t between(const struct event_state *start, const struct event_state *end,
                               uint64_t *ns)
{
    *ns = UINT64_MAX;
    if (!has_time(start) || !has_time(end))
        return ANYDSL_OK;
    if (start->device == end->device && start->mark && end->mark) {
        const bool same_stream = mark_stream(start->mark) == mark_stream(end->mark);
        // A coarse clock may give two marks the same time, but their stream knows their order.
        if (same_stream && mark_ticket(end->mark) < mark_ticket(start->mark))
            return ANYDSL_OK;
        int64_t elapsed = 0;
        TRY(mark_elapsed(start->mark, end->mark, &elapsed));
        if (elapsed >= 0 || same_stream)
            *ns = elapsed > 0 ? (uint64_t)elapsed : 0;
        return ANYDSL_OK;
    }
    struct host_time from;
    struct host_time to;
    TRY(host_time_of(start, &from));
    TRY(host_time_of(end, &to));
    // Times that are closer than their uncertainty count as equal, not as reversed.
    if (to.ns + to.error_ns + from.error_ns >= from.ns)
        *ns = to.ns > from.ns ? to.ns - from.ns : 0;
    return ANYDSL_OK;
}

anydsl_status_t event_elapsed(const struct device *device, anydsl_event_t start, anydsl_event_t end,
                              uint64_t *ns)
{
    struct event_state first;
    struct event_state second = {0};
    TRY(event_read(device, start, &first));
    anydsl_status_t status = event_read(NULL, end, &second);
    if (status == ANYDSL_OK)
        status = between(&first, &second, ns);
    mark_release(first.mark);
    mark_release(second.mark);
    return status;
}

anydsl_status_t event_host_time(anydsl_event_t event, struct host_time *time)
{
    struct event_state state;
    TRY(event_read(NULL, event, &state));
    anydsl_status_t status = ANYDSL_OK;
    if (!state.is_recorded)
        status = fail(ANYDSL_INVALID_ARGUMENT, "event %#" PRIx64 " was never recorded", event);
    else if (state.mark && !mark_poll(state.mark))
        status = fail(ANYDSL_TIMEOUT, "event %#" PRIx64 " is not complete yet", event);
    else if (state.mark && mark_failure(state.mark))
        status = failure_raise(mark_failure(state.mark));
    else
        status = host_time_of(&state, time);
    mark_release(state.mark);
    return status;
}
