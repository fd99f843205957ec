#include "platforms/opencl/tracker.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum { FIRST_CAPACITY = 64 };

anydsl_status_t opencl_event_state(cl_event event, cl_int *state)
{
    TRY(CL_STATUS(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state,
                  NULL));
    if (*state >= 0)
        return ANYDSL_OK;
    opencl_set_error("a queued command", *state);
    return ANYDSL_DEVICE_LOST;
}

static void drop_oldest(struct opencl_tracker *tracker)
{
    CL(clReleaseEvent, tracker->events[tracker->first]);
    if (++tracker->first == tracker->end) {
        DL_DELETE(tracker->all->list, tracker);
        tracker->all->count--;
    }
}

/// A failed command's event stays, so that every thread that looks finds it.
static anydsl_status_t drop_completed(struct opencl_tracker *tracker)
{
    while (tracker->first < tracker->end) {
        cl_int state = CL_QUEUED;
        TRY(opencl_event_state(tracker->events[tracker->first], &state));
        if (state != CL_COMPLETE)
            break;
        drop_oldest(tracker);
    }
    return ANYDSL_OK;
}

static anydsl_status_t make_room(struct opencl_tracker *tracker)
{
    TRY(drop_completed(tracker));
    const size_t pending = tracker->end - tracker->first;
    if (pending >= tracker->capacity / 2) {
        const size_t capacity = max_u64(2 * tracker->capacity, FIRST_CAPACITY);
        cl_event *events = realloc(tracker->events, capacity * sizeof(cl_event));
        if (!events)
            return fail_memory();
        tracker->events = events;
        tracker->capacity = capacity;
    }
    memmove(tracker->events, tracker->events + tracker->first, pending * sizeof(cl_event));
    tracker->first = 0;
    tracker->end = pending;
    return ANYDSL_OK;
}

anydsl_status_t opencl_tracker_reserve(struct opencl_tracker *tracker)
{
    if (tracker->end < tracker->capacity)
        return ANYDSL_OK;
    work_lock(&tracker->all->lock);
    const anydsl_status_t status = make_room(tracker);
    work_unlock(&tracker->all->lock);
    return status;
}

void opencl_tracker_add(struct opencl_tracker *tracker, cl_event event)
{
    work_lock(&tracker->all->lock);
    if (tracker->first == tracker->end) {
        DL_PREPEND(tracker->all->list, tracker);
        tracker->all->count++;
    }
    tracker->events[tracker->end++] = event;
    work_unlock(&tracker->all->lock);
}

void opencl_tracker_free(struct opencl_tracker *tracker)
{
    work_lock(&tracker->all->lock);
    while (tracker->first < tracker->end)
        drop_oldest(tracker);
    work_unlock(&tracker->all->lock);
    free(tracker->events);
}

anydsl_status_t opencl_check_tracker(struct opencl_tracker *tracker)
{
    if (tracker->first == tracker->end)
        return ANYDSL_OK;
    work_lock(&tracker->all->lock);
    const anydsl_status_t status = drop_completed(tracker);
    work_unlock(&tracker->all->lock);
    return status;
}

anydsl_status_t opencl_check_trackers(struct opencl_trackers *all)
{
    if (all->count == 0)
        return ANYDSL_OK;
    anydsl_status_t status = ANYDSL_OK;
    work_lock(&all->lock);
    for (struct opencl_tracker *tracker = all->list, *next = NULL; tracker && status == ANYDSL_OK;
         tracker = next) {
        next = tracker->next;
        status = drop_completed(tracker);
    }
    work_unlock(&all->lock);
    return status;
}
