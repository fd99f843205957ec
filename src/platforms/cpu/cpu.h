// The host as a device. Its kernels are `anydsl_kernel_t` functions in shared libraries.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cpu_launch(void *queue, const struct launch *launch);
