// A mark is an event. It stands for its command's end, or with the lowest bit set, for its start.
#pragma once

#include "platforms/opencl/driver.h"
#include "platforms/platform.h"

static inline void *opencl_mark_of_start(cl_event event)
{
    return (char *)event + 1;
}

static inline cl_event opencl_event_of(void *mark)
{
    return (cl_event)((char *)mark - ((uintptr_t)mark & 1));
}

anydsl_status_t opencl_mark_poll(void *device, void *mark, bool *done);
anydsl_status_t opencl_mark_elapsed(void *device, void *start, void *end, int64_t *ns);
void opencl_mark_drop(void *device, void *mark);
bool opencl_mark_notify(void *device, void *mark, struct notice *notice);
