// Remembers which kernel a file name and a kernel name mean, so that a launch needs no lock.
#pragma once

#include "core/module/kernel.h"
#include "core/module/registry.h"
#include "os/fork.h"

/// For changing entries, and for retaining their kernels. A module that an entry may name is
/// released only after that has become stale, and this lock was taken since.
extern struct leaf_lock names_lock;

/// Never freed. The entries of a bucket form a tree, in which each further bit of the hash chooses
/// a side, so that it deepens slowly and is never rebuilt.
struct kernel_entry {
    _Atomic(struct kernel_entry *) sides[2];
    const char *name;
    const char *folder; // The current folder that a relative name on disk was taken from, or "".
    _Atomic uint64_t registry_version;     // Any later registration makes the entry stale.
    _Atomic(const struct kernel *) kernel; // Not a reference: it may be freed once that is so.
    char file[];
};

enum { KERNEL_BUCKET_BITS = 11, KERNEL_BUCKETS = 1 << KERNEL_BUCKET_BITS };

/// Starts zeroed.
struct name_table {
    // By the addresses of the two names, which saves hashing their text. None has a `folder`.
    _Atomic(const struct kernel_entry *) hints[KERNEL_BUCKETS];
    _Atomic(struct kernel_entry *) buckets[KERNEL_BUCKETS];
};

static inline bool entry_has_names(const struct kernel_entry *entry, const char *file,
                                   const char *name)
{
    return strcmp(entry->name, name) == 0 && strcmp(entry->file, file) == 0;
}

static inline _Atomic(const struct kernel_entry *) *name_hint(struct name_table *table,
                                                              const char *file, const char *name)
{
    return &table->hints[scatter((uintptr_t)file + (uintptr_t)name, KERNEL_BUCKET_BITS)];
}

/// The kernel, if strings at these addresses named it last time and nothing was registered since.
/// Else NULL. Takes no reference.
__attribute__((always_inline)) static inline const struct kernel *
name_table_peek(struct name_table *table, const char *file, const char *name)
{
    const struct kernel_entry *entry = *name_hint(table, file, name);
    return entry && entry->registry_version == registry_version &&
                   entry_has_names(entry, file, name)
               ? entry->kernel
               : NULL;
}

/// Works out what two names mean now, building the file if need be. Gives a reference.
typedef anydsl_status_t (*name_resolver)(struct device *device, const char *file, const char *name,
                                         const struct kernel **kernel);

/// Finds a kernel by the text of its names, or else through `resolve`. The caller releases it.
anydsl_status_t name_table_acquire(struct name_table *table, name_resolver resolve,
                                   struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel);
