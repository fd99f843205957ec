// Running a CPU kernel's blocks on the thread pool.
#pragma once

#include "platforms/platform.h"

/// Returns when all blocks are done. Also takes a list of stages: see stages.h.
anydsl_status_t cpu_launch(void *queue, const struct launch *launch);
