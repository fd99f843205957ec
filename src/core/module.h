// The modules that each device has loaded, and their kernels. Neither is ever unloaded.
#pragma once

#include "core/kernel.h"

/// Finds a kernel, building its file if need be. Threads that need the same file build it once,
/// and hold up no other.
anydsl_status_t module_find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel);

/// Whether the kernel comes from what the program supplied, and so from no folder.
bool module_is_in_memory(struct device *device, const char *file, const char *name);

/// Makes a module that the platform has loaded what the device's launches of `file` use.
anydsl_status_t module_install(struct device *device, const char *file, void *native,
                               const char *diagnostic_id);
