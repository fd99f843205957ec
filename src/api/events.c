#include "api/report.h"
#include "core/life/open.h"
#include "core/work/event.h"
#include "core/work/event_time.h"

static anydsl_status_t create(int32_t dev, anydsl_event_t *event)
{
    struct stream *stream = NULL;
    TRY(stream_get(dev, &stream));
    return event_create(stream_device(stream), event);
}

anydsl_event_t anydsl_create_event(int32_t dev)
{
    anydsl_event_t event = 0;
    report(__func__, dev, create(dev, &event));
    return event;
}

void anydsl_destroy_event(int32_t dev, anydsl_event_t event)
{
    struct device *device = NULL;
    if (report(__func__, dev, device_get(dev, &device)))
        report(__func__, dev, event_destroy(device, event));
}

// An event that is just a time stamp costs a few instructions, so all else stays out of line.

__attribute__((noinline)) static void record(int32_t dev, anydsl_event_t event)
{
    struct stream *stream = NULL;
    anydsl_status_t status = stream_get(dev, &stream);
    report("anydsl_record_event", dev,
           status == ANYDSL_OK ? event_record(stream, dev, event) : status);
}

void anydsl_record_event(int32_t dev, anydsl_event_t event)
{
    if (!event_restamp(dev, event))
        record(dev, event);
}

bool anydsl_check_event(int32_t dev, anydsl_event_t event)
{
    struct device *device = NULL;
    bool complete = event_if_stamp(dev, event) != NULL;
    if (!complete && report(__func__, dev, device_get(dev, &device)))
        report(__func__, dev, event_check(device, event, &complete));
    return complete;
}

__attribute__((noinline)) static void await(int32_t dev, anydsl_event_t event)
{
    struct device *device = NULL;
    anydsl_status_t status = device_get(dev, &device);
    report("anydsl_sync_event", dev,
           status == ANYDSL_OK ? event_wait(device, event, NO_DEADLINE) : status);
}

void anydsl_sync_event(int32_t dev, anydsl_event_t event)
{
    if (!event_if_stamp(dev, event))
        await(dev, event);
}

anydsl_status_t anydsl_wait_event(anydsl_event_t event, uint64_t timeout_ns)
{
    return report_status(__func__, NO_DEVICE, event_wait(NULL, event, timeout_ns));
}

__attribute__((noinline)) static uint64_t query_marks(const char *call, int32_t dev,
                                                      anydsl_event_t start, anydsl_event_t end)
{
    struct device *device = NULL;
    uint64_t ns = 0;
    bool known = report(call, dev, device_get(dev, &device)) &&
                 report(call, dev, event_elapsed(device, start, end, &ns));
    return known ? ns : UINT64_MAX;
}

static inline uint64_t query_ns(const char *call, int32_t dev, anydsl_event_t start,
                                anydsl_event_t end)
{
    const struct event *first = event_if_stamp(dev, start);
    const struct event *second = event_if_stamp(dev, end);
    if (first && second) {
        uint64_t start_ns = event_stamp_ns(first);
        uint64_t end_ns = start == end ? start_ns : event_stamp_ns(second);
        return end_ns >= start_ns ? end_ns - start_ns : UINT64_MAX;
    }
    return query_marks(call, dev, start, end);
}

uint64_t anydsl_query_ns_event(int32_t dev, anydsl_event_t start, anydsl_event_t end)
{
    return query_ns(__func__, dev, start, end);
}

uint64_t anydsl_query_us_event(int32_t dev, anydsl_event_t start, anydsl_event_t end)
{
    uint64_t ns = query_ns(__func__, dev, start, end);
    return ns == UINT64_MAX ? UINT64_MAX : ns / NS_PER_US;
}

anydsl_status_t anydsl_get_event_time(anydsl_event_t event, uint64_t *time_ns, uint64_t *error_ns)
{
    struct host_time time;
    anydsl_status_t status = time_ns ? event_host_time(event, &time) : fail_null("time_ns");
    if (status == ANYDSL_OK) {
        *time_ns = time.ns;
        if (error_ns)
            *error_ns = time.error_ns;
    }
    return report_status(__func__, NO_DEVICE, status);
}
