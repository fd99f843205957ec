#include "core/timing/timeline.h"

#include "base/clock.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"

#include <math.h>
#include <string.h>

enum { TRIES_PER_ANCHOR = 4 };
#define ANCHOR_INTERVAL_NS (100 * NS_PER_MS)
// A CPU device has no thread free for a mark while it runs a kernel.
#define RENEWAL_TIMEOUT_NS (2 * NS_PER_MS)
#define FIRST_ANCHOR_TIMEOUT_NS (2 * NS_PER_S)
// The most that NTP slews the host's clock by, which is far above a crystal's error.
#define MAX_DRIFT 500e-6

anydsl_status_t timeline_elapsed(const struct mark *start, const struct mark *end, int64_t *ns)
{
    struct device *device = start->stream->device;
    *ns = 0;
    if (start == end)
        return ANYDSL_OK;
    return device_result(
        device, device->platform->mark_elapsed(device->native, start->native, end->native, ns));
}

static anydsl_status_t try_anchor(struct device *device, uint64_t timeout_ns, struct anchor *anchor)
{
    const uint64_t before = clock_ns();
    TRY(stream_mark(device->service_stream, device->id, &anchor->mark));
    // Sleeping would widen the bracket.
    bool done = mark_poll(anchor->mark);
    for (; !done && clock_ns() - before < timeout_ns; done = mark_poll(anchor->mark))
        sched_yield();
    const uint64_t half = (clock_ns() - before + 1) / 2;
    anchor->time = (struct host_time){before + half, half};
    if (done && !anchor->mark->failure)
        return ANYDSL_OK;
    anydsl_status_t status = done
                                 ? failure_raise(anchor->mark->failure)
                                 : fail(ANYDSL_TIMEOUT, "the device is too busy to read its clock");
    mark_release(anchor->mark);
    return status;
}

/// Drops the anchor that leaves the smallest gap for its age, so that the past thins out evenly.
static void thin_out(struct timeline *timeline)
{
    struct anchor *anchors = timeline->anchors;
    const uint64_t now = clock_ns();
    uint32_t victim = 1;
    double smallest = INFINITY;
    for (uint32_t i = 1; i + 1 < timeline->count; i++) {
        double gap = (double)(anchors[i + 1].time.ns - anchors[i - 1].time.ns) /
                     (double)(now - anchors[i].time.ns + 1);
        if (gap < smallest) {
            smallest = gap;
            victim = i;
        }
    }
    mark_release(anchors[victim].mark);
    timeline->count--;
    memmove(&anchors[victim], &anchors[victim + 1], (timeline->count - victim) * sizeof *anchors);
}

static anydsl_status_t add_anchor(struct device *device, uint64_t timeout_ns)
{
    struct anchor best;
    TRY(try_anchor(device, timeout_ns, &best));
    struct anchor other;
    for (int i = 1; i < TRIES_PER_ANCHOR; i++) {
        if (try_anchor(device, timeout_ns, &other) != ANYDSL_OK)
            break;
        bool tighter = other.time.error_ns < best.time.error_ns;
        mark_release(tighter ? best.mark : other.mark);
        if (tighter)
            best = other;
    }
    struct timeline *timeline = &device->timeline;
    if (timeline->count == MAX_ANCHORS)
        thin_out(timeline);
    timeline->anchors[timeline->count++] = best;
    return ANYDSL_OK;
}

void timeline_start(struct device *device)
{
    // If this fails, the first mark to be located tries again and reports it.
    add_anchor(device, FIRST_ANCHOR_TIMEOUT_NS);
}

static struct host_time offset_from(const struct anchor *anchor, double ns, uint64_t error_ns)
{
    return (struct host_time){anchor->time.ns + (uint64_t)llround(ns), error_ns};
}

static struct host_time extrapolate(const struct anchor *anchor, int64_t ns)
{
    uint64_t drift_ns = (uint64_t)(fabs((double)ns) * MAX_DRIFT);
    return offset_from(anchor, (double)ns, anchor->time.error_ns + drift_ns);
}

/// Places a mark `after` device nanoseconds past `early`, and `before` ahead of the next anchor.
static struct host_time interpolate(const struct anchor *early, int64_t after, int64_t before)
{
    const struct anchor *late = early + 1;
    double rate = (double)(late->time.ns - early->time.ns) / (double)(after + before);
    uint64_t error_ns = max_u64(early->time.error_ns, late->time.error_ns);
    // CUDA measures in floats, so the shorter distance is the more precise.
    return after < before ? offset_from(early, (double)after * rate, error_ns)
                          : offset_from(late, -(double)before * rate, error_ns);
}

static anydsl_status_t locate(struct device *device, const struct mark *mark,
                              struct host_time *time)
{
    struct timeline *timeline = &device->timeline;
    if (timeline->count == 0)
        TRY(add_anchor(device, FIRST_ANCHOR_TIMEOUT_NS));
    const struct anchor *anchor = &timeline->anchors[timeline->count - 1];
    int64_t since = 0;
    TRY(timeline_elapsed(anchor->mark, mark, &since));
    if (since > (int64_t)ANCHOR_INTERVAL_NS && clock_ns() >= timeline->retry_ns) {
        if (add_anchor(device, RENEWAL_TIMEOUT_NS) != ANYDSL_OK)
            timeline->retry_ns = deadline_after(ANCHOR_INTERVAL_NS);
        anchor = &timeline->anchors[timeline->count - 1];
        TRY(timeline_elapsed(anchor->mark, mark, &since));
    }
    while (since < 0 && anchor > timeline->anchors) {
        const int64_t before = -since;
        anchor--;
        TRY(timeline_elapsed(anchor->mark, mark, &since));
        if (since >= 0) {
            *time = interpolate(anchor, since, before);
            return ANYDSL_OK;
        }
    }
    *time = extrapolate(anchor, since);
    return ANYDSL_OK;
}

anydsl_status_t timeline_locate(struct mark *mark, struct host_time *time)
{
    struct device *device = mark->stream->device;
    if (device_is_host(device)) {
        *time = (struct host_time){.ns = mark->host_ns};
        return ANYDSL_OK;
    }
    // The first answer is kept, so that an event's time never changes.
    work_lock(&device->timeline.lock);
    *time = (struct host_time){mark->host_ns, mark->error_ns};
    anydsl_status_t status = time->ns == 0 ? locate(device, mark, time) : ANYDSL_OK;
    mark->host_ns = time->ns;
    mark->error_ns = time->error_ns;
    work_unlock(&device->timeline.lock);
    return status;
}
