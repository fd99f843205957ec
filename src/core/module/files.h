// Launching by file and name: a cache of modules, with one for each file name on each device.
#pragma once

#include "core/device/device.h"
#include "core/module/module.h"
#include "core/module/name_table.h"

/// What a device has loaded by name.
struct kernel_table {
    struct name_table names;
    struct kernel_file *in_memory; // By the name that was registered, or given to an artifact.
    struct kernel_file *on_disk;   // By absolute path.
    struct name_index *functions;  // Kernels of registered functions, by address and name.
};

/// Never freed, and its pages are touched only by launches. NULL without memory.
struct kernel_table *kernel_table_create(void);

/// Finds a kernel for the caller to release, building its file if need be. Threads that need the
/// same file build it once, and delay no launch from another.
anydsl_status_t kernel_acquire(struct device *device, const char *file, const char *name,
                               const struct kernel **kernel);

/// The kernel that these names have meant before, or NULL. Takes no lock and no reference: see
/// stream/retire.h.
static inline const struct kernel *kernel_peek(const struct device *device, const char *file,
                                               const char *name)
{
    return name_table_peek(&device->kernels->names, file, name);
}

/// Loads an artifact, and makes it what the device's launches of `file` use.
anydsl_status_t file_install(struct device *device, const char *file,
                             const struct container *artifact);
