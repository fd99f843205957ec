#include "core/kernel_find.h"

#include "base/hash.h"
#include "core/module.h"

#include <string.h>

static struct leaf_lock entries_lock;

static bool has_directory(const struct kernel_entry *entry, const char *directory)
{
    return entry->directory && directory ? strcmp(entry->directory, directory) == 0
                                         : entry->directory == directory;
}

static struct kernel_entry *create_entry(const char *file, const char *name, const char *directory)
{
    size_t size = strlen(file) + strlen(name) + (directory ? strlen(directory) : 0) + 3;
    struct kernel_entry *entry = calloc(1, sizeof *entry + size);
    if (entry) {
        char *name_copy = stpcpy(entry->file, file) + 1;
        char *directory_copy = stpcpy(name_copy, name) + 1;
        stpcpy(directory_copy, directory ? directory : "");
        entry->name = name_copy;
        entry->directory = directory ? directory_copy : NULL;
    }
    return entry;
}

/// The link that holds the entry of these names, or that is to.
static _Atomic(struct kernel_entry *) *find_link(struct device *device, uint64_t hash,
                                                 const char *file, const char *name,
                                                 const char *directory)
{
    _Atomic(struct kernel_entry *) *link = &device->kernels.buckets[hash % KERNEL_BUCKETS];
    for (hash /= KERNEL_BUCKETS; *link; hash /= 2) {
        struct kernel_entry *entry = *link;
        if (entry_has_names(entry, file, name) && has_directory(entry, directory))
            break;
        link = &entry->sides[hash % 2];
    }
    return link;
}

/// Enters a kernel, or gives the entry's where that is newer.
static anydsl_status_t remember(struct device *device, uint64_t hash, const char *file,
                                const char *directory, uint64_t version,
                                const struct kernel **kernel)
{
    const struct kernel *fresh = *kernel;
    leaf_lock(&entries_lock);
    _Atomic(struct kernel_entry *) *link = find_link(device, hash, file, fresh->name, directory);
    struct kernel_entry *entry = *link;
    if (!entry) {
        entry = create_entry(file, fresh->name, directory);
        if (entry) {
            entry->kernel = fresh;
            entry->registry_version = version;
            *link = entry;
        }
    } else if (version > entry->registry_version) {
        entry->kernel = fresh;
        entry->registry_version = version;
    }
    *kernel = entry ? entry->kernel : NULL;
    leaf_unlock(&entries_lock);
    return entry ? ANYDSL_OK : fail_memory();
}

anydsl_status_t kernel_search(struct device *device, const char *file, const char *name,
                              const struct kernel **kernel)
{
    struct directory directory;
    directory.known = false;
    uint64_t hash = XXH3_64bits(name, strlen(name)) ^ (XXH3_64bits(file, strlen(file)) >> 1);
    const uint64_t version = registry_version;
    const struct kernel_entry *entry = device->kernels.buckets[hash % KERNEL_BUCKETS];
    for (uint64_t rest = hash / KERNEL_BUCKETS; entry; entry = entry->sides[rest % 2], rest /= 2) {
        if (entry_is_current(entry, file, name, version, &directory)) {
            atomic_store_explicit(kernel_hint(device, file, name), entry, memory_order_release);
            *kernel = entry->kernel;
            return ANYDSL_OK;
        }
    }

    bool anywhere = file[0] == '/' || module_is_in_memory(device, file, name);
    const char *depends_on = anywhere ? NULL : directory_path(&directory);
    TRY(module_find_kernel(device, file, name, kernel));
    return remember(device, hash, file, depends_on, version, kernel);
}
