// Asking the driver how kernels declare their parameters.
#pragma once

#include "platforms/platform.h"

anydsl_status_t opencl_parameter_types(void *device, const struct code *source,
                                       const struct launch *const *launches, uint32_t count,
                                       struct parameter_type *const *types);
