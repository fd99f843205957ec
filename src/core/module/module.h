// The modules that each device has loaded, and their kernels. Neither is ever unloaded, but code
// that comes again under the same name is not loaded again.
#pragma once

#include "core/module/kernel.h"
#include "formats/container.h"

/// Finds a kernel, building its file if need be. Threads that need the same file build it once,
/// and hold up no other.
anydsl_status_t module_find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel);

/// Whether the kernel comes from what the program supplied, and so from no folder.
bool module_is_in_memory(struct device *device, const char *file, const char *name);

/// Loads an artifact, and makes it what the device's launches of `file` use.
anydsl_status_t module_install(struct device *device, const char *file,
                               const struct container *artifact);
