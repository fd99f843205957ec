#include "core/module/kernel_find.h"

#include "base/hash.h"
#include "core/module/module.h"

#include <string.h>

static struct leaf_lock entries_lock;

/// The current directory, read at most once.
struct directory {
    bool known;
    char path[PATH_MAX];
};

static const char *directory_path(struct directory *directory)
{
    if (!directory->known)
        directory_read(directory->path);
    directory->known = true;
    return directory->path;
}

static bool entry_is_current(const struct kernel_entry *entry, const char *file, const char *name,
                             uint64_t version, struct directory *directory)
{
    return entry->registry_version == version && entry_has_names(entry, file, name) &&
           (!entry->directory || strcmp(entry->directory, directory_path(directory)) == 0);
}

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
static _Atomic(struct kernel_entry *) *find_link(struct name_table *table, uint64_t hash,
                                                 const char *file, const char *name,
                                                 const char *directory)
{
    _Atomic(struct kernel_entry *) *link = &table->buckets[hash % KERNEL_BUCKETS];
    for (hash /= KERNEL_BUCKETS; *link; hash /= 2) {
        struct kernel_entry *entry = *link;
        if (entry_has_names(entry, file, name) && has_directory(entry, directory))
            break;
        link = &entry->sides[hash % 2];
    }
    return link;
}

/// Enters a kernel, unless the entry has a newer one. NULL without memory.
static const struct kernel_entry *remember(struct name_table *table, uint64_t hash,
                                           const char *file, const char *name,
                                           const char *directory, uint64_t version,
                                           const struct kernel *kernel)
{
    leaf_lock(&entries_lock);
    _Atomic(struct kernel_entry *) *link = find_link(table, hash, file, name, directory);
    struct kernel_entry *entry = *link;
    if (!entry) {
        entry = create_entry(file, name, directory);
        if (entry) {
            entry->kernel = kernel;
            entry->registry_version = version;
            *link = entry;
        }
    } else if (version > entry->registry_version) {
        entry->kernel = kernel;
        entry->registry_version = version;
    }
    leaf_unlock(&entries_lock);
    return entry;
}

anydsl_status_t entry_search(struct name_table *table, name_resolver resolve, struct device *device,
                             const char *file, const char *name, const struct kernel_entry **result)
{
    struct directory directory;
    directory.known = false;
    uint64_t hash = XXH3_64bits(name, strlen(name)) ^ (XXH3_64bits(file, strlen(file)) >> 1);
    const uint64_t version = registry_version;
    const struct kernel_entry *entry = table->buckets[hash % KERNEL_BUCKETS];
    for (uint64_t rest = hash / KERNEL_BUCKETS; entry; entry = entry->sides[rest % 2], rest /= 2) {
        if (entry_is_current(entry, file, name, version, &directory)) {
            atomic_store_explicit(name_hint(table, file, name), entry, memory_order_release);
            *result = entry;
            return ANYDSL_OK;
        }
    }

    const char *depends_on = file[0] == '/' ? NULL : directory_path(&directory);
    const struct kernel *kernel = NULL;
    TRY(resolve(device, file, name, &kernel));
    if (depends_on && module_is_in_memory(device, file, kernel->name))
        depends_on = NULL;
    *result = remember(table, hash, file, name, depends_on, version, kernel);
    return *result ? ANYDSL_OK : fail_memory();
}

anydsl_status_t kernel_search(struct device *device, const char *file, const char *name,
                              const struct kernel **kernel)
{
    const struct kernel_entry *entry = NULL;
    TRY(entry_search(&device->kernels->names, module_find_kernel, device, file, name, &entry));
    *kernel = entry->kernel;
    return ANYDSL_OK;
}
