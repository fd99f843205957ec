#include "core/timing/clock_map.h"

#include "core/stream/stream.h"
#include "os/clock.h"
#include "os/thread.h"

#include <math.h>
#include <string.h>

enum { TRIES_PER_ANCHOR = 4, MAX_ANCHORS = 32 };
#define ANCHOR_INTERVAL_NS (100 * NS_PER_MS)
// A CPU device has no thread free for a mark while it runs a kernel.
#define RENEWAL_TIMEOUT_NS (2 * NS_PER_MS)
#define FIRST_ANCHOR_TIMEOUT_NS (2 * NS_PER_S)
// The most that NTP slews the host's clock by, which is far above a crystal's error.
#define MAX_DRIFT 500e-6

struct anchor {
    struct mark *mark;
    struct host_time time;
};

struct clock_map {
    struct stream *service;
    struct work_lock lock;
    struct anchor anchors[MAX_ANCHORS]; // Oldest first.
    uint32_t count;
    uint64_t retry_ns; // The device was too busy for an anchor; none is tried before then.
};

static anydsl_status_t try_anchor(struct clock_map *map, uint64_t timeout_ns, struct anchor *anchor)
{
    const uint64_t before = clock_ns();
    TRY(stream_mark(map->service, stream_id(map->service), &anchor->mark));
    // Sleeping would widen the bracket.
    bool done = mark_poll(anchor->mark);
    for (; !done && clock_ns() - before < timeout_ns; done = mark_poll(anchor->mark))
        thread_yield();
    const uint64_t half = (clock_ns() - before + 1) / 2;
    anchor->time = (struct host_time){before + half, half};
    if (done && !mark_failure(anchor->mark))
        return ANYDSL_OK;
    anydsl_status_t status = done
                                 ? failure_raise(mark_failure(anchor->mark))
                                 : fail(ANYDSL_TIMEOUT, "the device is too busy to read its clock");
    mark_release(anchor->mark);
    return status;
}

/// Drops the anchor that leaves the smallest gap for its age, so that the past thins out evenly.
static void thin_out(struct clock_map *map)
{
    struct anchor *anchors = map->anchors;
    const uint64_t now = clock_ns();
    uint32_t victim = 1;
    double smallest = INFINITY;
    for (uint32_t i = 1; i + 1 < map->count; i++) {
        double gap = (double)(anchors[i + 1].time.ns - anchors[i - 1].time.ns) /
                     (double)(now - anchors[i].time.ns + 1);
        if (gap < smallest) {
            smallest = gap;
            victim = i;
        }
    }
    mark_release(anchors[victim].mark);
    map->count--;
    memmove(&anchors[victim], &anchors[victim + 1], (map->count - victim) * sizeof *anchors);
}

static anydsl_status_t add_anchor(struct clock_map *map, uint64_t timeout_ns)
{
    struct anchor best;
    TRY(try_anchor(map, timeout_ns, &best));
    struct anchor other;
    for (int i = 1; i < TRIES_PER_ANCHOR; i++) {
        if (try_anchor(map, timeout_ns, &other) != ANYDSL_OK)
            break;
        bool tighter = other.time.error_ns < best.time.error_ns;
        mark_release(tighter ? best.mark : other.mark);
        if (tighter)
            best = other;
    }
    if (map->count == MAX_ANCHORS)
        thin_out(map);
    map->anchors[map->count++] = best;
    return ANYDSL_OK;
}

anydsl_status_t clock_map_create(struct stream *service, struct clock_map **map)
{
    *map = calloc(1, sizeof **map);
    if (!*map)
        return fail_memory();
    (*map)->service = service;
    // If this fails, the first mark to be located tries again and reports it.
    add_anchor(*map, FIRST_ANCHOR_TIMEOUT_NS);
    return ANYDSL_OK;
}

static struct host_time offset_from(const struct anchor *anchor, double ns, uint64_t error_ns)
{
    return (struct host_time){anchor->time.ns + (uint64_t)nearest_integer(ns), error_ns};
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

static anydsl_status_t locate(struct clock_map *map, const struct mark *mark,
                              struct host_time *time)
{
    if (map->count == 0)
        TRY(add_anchor(map, FIRST_ANCHOR_TIMEOUT_NS));
    const struct anchor *anchor = &map->anchors[map->count - 1];
    int64_t since = 0;
    TRY(mark_elapsed(anchor->mark, mark, &since));
    if (since > (int64_t)ANCHOR_INTERVAL_NS && clock_ns() >= map->retry_ns) {
        if (add_anchor(map, RENEWAL_TIMEOUT_NS) != ANYDSL_OK)
            map->retry_ns = deadline_after(ANCHOR_INTERVAL_NS);
        anchor = &map->anchors[map->count - 1];
        TRY(mark_elapsed(anchor->mark, mark, &since));
    }
    while (since < 0 && anchor > map->anchors) {
        const int64_t before = -since;
        anchor--;
        TRY(mark_elapsed(anchor->mark, mark, &since));
        if (since >= 0) {
            *time = interpolate(anchor, since, before);
            return ANYDSL_OK;
        }
    }
    *time = extrapolate(anchor, since);
    return ANYDSL_OK;
}

anydsl_status_t clock_map_locate(struct mark *mark, struct host_time *time)
{
    struct clock_map *map = mark_device(mark)->clock_map;
    if (!map) {
        *time = mark_host_time(mark);
        return ANYDSL_OK;
    }
    work_lock(&map->lock);
    *time = mark_host_time(mark);
    const anydsl_status_t status = time->ns == 0 ? locate(map, mark, time) : ANYDSL_OK;
    mark_set_host_time(mark, *time);
    work_unlock(&map->lock);
    return status;
}
