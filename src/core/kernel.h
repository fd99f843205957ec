// From a launch's file and kernel name to the kernel, without a lock once it has been launched.
#pragma once

#include "platforms/platform.h"

struct device;
struct installed;
struct kernel_entry;
struct module;

/// Never freed.
struct kernel {
    struct kernel_info info;
    const char *diagnostic_id;     // Of its artifact, or NULL.
    uint32_t argument_count;       // Of the parameters that take one.
    const struct kernel *replaced; // Queued launches may still use its name.
    char name[];
};

enum { KERNEL_BUCKETS = 2048 };

/// Starts zeroed.
struct kernel_table {
    struct module *modules;
    struct installed *installed;
    _Atomic(struct kernel_entry *) buckets[KERNEL_BUCKETS];
};

anydsl_status_t kernel_find(struct device *device, const char *file, const char *name,
                            const struct kernel **kernel);
