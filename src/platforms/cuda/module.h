// Loading PTX and cubins, and launching their kernels.
#pragma once

#include "platforms/cuda/driver.h"
#include "platforms/platform.h"

anydsl_status_t cuda_load(void *device, const struct code *code, void **result);
anydsl_status_t cuda_lookup(void *self, const char *name, struct kernel_info *info);
anydsl_status_t cuda_launch(void *self, const struct launch *launch);

/// The launch's function, allowed as much shared memory as the launch asks for. Needs the context.
anydsl_status_t cuda_prepare_function(const struct launch *launch, CUfunction *function);
