// Remembers which kernel a file name and a kernel name mean, so that a launch needs no lock.
#pragma once

#include "core/module/kernel.h"
#include "core/module/registry.h"
#include "os/fork.h"

/// For changing entries, and for retaining their kernels. A module that an entry may name is
/// released only after that has become stale, and this lock was taken since.
extern struct leaf_lock names_lock;

enum { KERNEL_BUCKET_BITS = 11, KERNEL_BUCKETS = 1 << KERNEL_BUCKET_BITS };

/// Starts zeroed.
struct name_table {
    // By the addresses of the two names, which saves hashing their text.
    _Atomic(const struct kernel_entry *) hints[KERNEL_BUCKETS];
    _Atomic(struct kernel_entry *) buckets[KERNEL_BUCKETS];
};

/// The kernel that the names have meant before and still do, or NULL. Takes no lock and no
/// reference.
const struct kernel *name_table_peek(struct name_table *table, const char *file, const char *name);

/// Works out what two names mean now, building the file if need be. Gives a reference.
typedef anydsl_status_t (*name_resolver)(struct device *device, const char *file, const char *name,
                                         const struct kernel **kernel);

/// Finds a kernel by the text of its names, or else through `resolve`. The caller releases it.
anydsl_status_t name_table_acquire(struct name_table *table, name_resolver resolve,
                                   struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel);
