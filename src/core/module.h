// The modules that each device has loaded, and their kernels. Neither is ever unloaded.
#pragma once

#include "core/kernel.h"

/// Finds a kernel, building its file if need be. Threads that need the same file build it once,
/// and hold up no other.
anydsl_status_t module_find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel);
