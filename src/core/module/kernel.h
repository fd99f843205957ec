// Kernels, and the table in which a device finds them.
#pragma once

#include "platforms/platform.h"

struct binding;
struct device;
struct kernel_entry;
struct layout;
struct module;

enum { KEPT_LAYOUTS = 4 };

/// Never freed.
struct kernel {
    struct kernel_info info;
    _Atomic(struct layout *) layouts[KEPT_LAYOUTS]; // Each set once, from the first on.
    const char *diagnostic_id;                      // Of its artifact, or NULL.
    const struct code *source;                      // If the platform can fuse it, or NULL.
    uint32_t argument_count;                        // Of the parameters that take one.
    char name[];
};

enum { KERNEL_BUCKET_BITS = 11, KERNEL_BUCKETS = 1 << KERNEL_BUCKET_BITS };

/// What pairs of a file and a name mean. Starts zeroed.
struct name_table {
    // By the addresses of the two names, which rarely change. A hint saves hashing what they say.
    _Atomic(const struct kernel_entry *) hints[KERNEL_BUCKETS];
    _Atomic(struct kernel_entry *) buckets[KERNEL_BUCKETS];
};

/// Starts zeroed.
struct kernel_table {
    struct module *modules;
    struct binding *bindings;
    struct name_table names;
};

/// NULL without memory.
static inline struct kernel_table *kernel_table_create(void)
{
    return calloc(1, sizeof(struct kernel_table));
}
