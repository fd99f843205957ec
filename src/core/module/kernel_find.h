// From a launch's file and kernel name to the kernel, without a lock once it has been launched.
#pragma once

#include "core/device/device.h"
#include "core/module/module.h"

__attribute__((always_inline)) static inline anydsl_status_t
kernel_find(struct device *device, const char *file, const char *name, const struct kernel **kernel)
{
    const struct kernel_entry *entry = entry_from_hint(&device->kernels->names, file, name);
    if (!entry)
        return kernel_search(device, file, name, kernel);
    *kernel = entry->kernel;
    return ANYDSL_OK;
}
