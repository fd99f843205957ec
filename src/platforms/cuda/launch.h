// Launching kernels.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_launch(void *handle, const struct launch *launch);
