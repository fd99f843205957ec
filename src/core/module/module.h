// The modules that each device has loaded, and their kernels. Neither is ever unloaded, but code
// that comes again under the same name is not loaded again.
#pragma once

#include "core/module/name_table.h"
#include "formats/container.h"

/// What a device has loaded.
struct kernel_table {
    struct name_table names;
    struct kernel_file *in_memory; // By the name that was registered, or given to an artifact.
    struct kernel_file *on_disk;   // By absolute path.
};

/// Never freed, and its pages are touched only by launches. NULL without memory.
struct kernel_table *kernel_table_create(void);

/// Finds a kernel, building its file if need be. Threads that need the same file build it once,
/// and delay no launch from another.
anydsl_status_t kernel_search(struct device *device, const char *file, const char *name,
                              const struct kernel **kernel);

/// Loads an artifact, and makes it what the device's launches of `file` use.
anydsl_status_t module_install(struct device *device, const char *file,
                               const struct container *artifact);
