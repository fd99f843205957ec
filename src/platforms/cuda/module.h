// Loading PTX and cubins, and finding their kernels.
#pragma once

#include "platforms/cuda/driver.h"
#include "platforms/platform.h"

anydsl_status_t cuda_load(void *device, const struct code *code, void **out);
anydsl_status_t cuda_lookup(void *handle, const char *name, struct kernel_info *info);

/// The launch's function, allowed as much shared memory as the launch asks for. Needs the context.
anydsl_status_t cuda_prepare_function(const struct launch *launch, CUfunction *function);
