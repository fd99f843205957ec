// The times of events, on one device and across devices.
#include "core/stream/mark.h"
#include "core/work/event.h"

#include <inttypes.h>

static bool has_time(const struct moment *moment)
{
    if (!moment->mark)
        return moment->recorded;
    return mark_poll(moment->mark) && !moment->mark->failure;
}

static anydsl_status_t host_time_of(const struct moment *moment, struct host_time *time)
{
    if (moment->mark)
        return timeline_locate(moment->mark, time);
    *time = (struct host_time){.ns = moment->stamp_ns};
    return ANYDSL_OK;
}

static anydsl_status_t between(const struct moment *start, const struct moment *end, uint64_t *ns)
{
    *ns = UINT64_MAX;
    if (!has_time(start) || !has_time(end))
        return ANYDSL_OK;
    if (start->device == end->device && !device_is_host(start->device)) {
        // A coarse clock may give two marks the same time, but their stream knows their order.
        if (start->mark->stream == end->mark->stream && end->mark->ticket < start->mark->ticket)
            return ANYDSL_OK;
        int64_t elapsed = 0;
        TRY(timeline_elapsed(start->mark, end->mark, &elapsed));
        if (elapsed >= 0 || start->mark->stream == end->mark->stream)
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
    struct moment first;
    struct moment second = {0};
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
    struct moment moment;
    TRY(event_read(NULL, event, &moment));
    anydsl_status_t status = ANYDSL_OK;
    if (!moment.recorded)
        status = fail(ANYDSL_INVALID_ARGUMENT, "event %#" PRIx64 " was never recorded", event);
    else if (moment.mark && !mark_poll(moment.mark))
        status = fail(ANYDSL_TIMEOUT, "event %#" PRIx64 " is not complete yet", event);
    else if (moment.mark && moment.mark->failure)
        status = failure_raise(moment.mark->failure);
    else
        status = host_time_of(&moment, time);
    mark_release(moment.mark);
    return status;
}
