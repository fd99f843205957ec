// Setting a kernel's arguments, and queueing it.
#pragma once

#include "platforms/opencl/queue.h"

anydsl_status_t opencl_launch(void *queue, const struct launch *launch);
anydsl_status_t opencl_launch_timed(void *queue, const struct launch *launch, void **start,
                                    void **end);
