// From a launch's file and kernel name to the kernel, without a lock once it has been launched.
#pragma once

#include "core/device/device.h"
#include "core/module/module.h"

/// The quick half of `kernel_find`. NULL if it takes `kernel_search`.
__attribute__((always_inline)) static inline const struct kernel *
kernel_from_hint(struct device *device, const char *file, const char *name)
{
    const struct kernel_entry *entry = entry_from_hint(&device->kernels->names, file, name);
    return entry ? entry->kernel : NULL;
}

static inline anydsl_status_t kernel_find(struct device *device, const char *file, const char *name,
                                          const struct kernel **kernel)
{
    *kernel = kernel_from_hint(device, file, name);
    return *kernel ? ANYDSL_OK : kernel_search(device, file, name, kernel);
}
