// Mapping a device's clock to the host's.
//
// An anchor is a mark on an idle queue, bracketed by two readings of the host's clock. A mark that
// is well past the newest anchor gets a fresh one, and so lies between two. Interpolating between
// them cancels the difference in the clocks' rates, however long ago the mark completed.
#pragma once

#include "base/error.h"
#include "base/fork.h"

struct device;
struct mark;

enum { MAX_ANCHORS = 32 };

struct host_time {
    uint64_t ns, error_ns;
};

struct anchor {
    struct mark *mark;
    struct host_time time;
};

/// Starts zeroed.
struct timeline {
    struct work_lock lock;
    struct anchor anchors[MAX_ANCHORS]; // Oldest first.
    uint32_t count;
    uint64_t retry_ns; // The device was too busy for an anchor; none is tried before then.
};

/// Takes the first anchor, while the device is sure to be idle.
void timeline_start(struct device *device);

/// When a done mark without a failure completed.
anydsl_status_t timeline_locate(struct mark *mark, struct host_time *time);

/// The time between two such marks of one device other than the host, by its own clock.
anydsl_status_t timeline_elapsed(const struct mark *start, const struct mark *end, int64_t *ns);
