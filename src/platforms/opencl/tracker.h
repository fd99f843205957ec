// Noticing that a command has failed. By the specification only its own event tells: `clFinish`
// may succeed, and so may a later marker. So a queue's tracker keeps events until they complete.
#pragma once

#include "os/fork.h"
#include "platforms/opencl/driver.h"

// Both structs are private to tracker.c. They start zeroed, but for `all`.

/// One for each queue. Only the thread that submits to the queue adds to it.
struct opencl_tracker {
    struct opencl_trackers *all; // Of its device.
    cl_event *events;            // Those from `first` up to `end` are pending, oldest first.
    atomic_size_t first;
    size_t end, capacity;
    struct opencl_tracker *prev, *next;
};

/// A device's trackers that have pending events.
struct opencl_trackers {
    struct work_lock lock; // Guards the trackers too. No other lock is taken under it.
    struct opencl_tracker *list;
    atomic_size_t count;
};

/// Fails if the event's command has. `state` is `CL_COMPLETE` or an earlier one.
anydsl_status_t opencl_event_state(cl_event event, cl_int *state);

/// Makes room for one `opencl_tracker_add`, which takes over the event and cannot fail.
anydsl_status_t opencl_tracker_reserve(struct opencl_tracker *tracker);
void opencl_tracker_add(struct opencl_tracker *tracker, cl_event event);
void opencl_tracker_free(struct opencl_tracker *tracker);

/// Each fails if a tracked command has. A wait checks all, since work on one queue may have waited
/// for another's.
anydsl_status_t opencl_check_tracker(struct opencl_tracker *tracker);
anydsl_status_t opencl_check_trackers(struct opencl_trackers *all);
