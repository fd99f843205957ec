#include "core/module/name_table.h"

#include "base/hash.h"
#include "os/fork.h"
#include "os/path.h"

static struct leaf_lock lock; // For changing entries. Finding them takes none.

struct query {
    struct name_table *table;
    const char *file, *name;
    uint64_t hash, version;
    _Atomic(struct kernel_entry *) *link; // Where the last search ended.
};

static struct kernel_entry *find(struct query *query, const char *folder)
{
    query->link = &query->table->buckets[query->hash % KERNEL_BUCKETS];
    for (uint64_t rest = query->hash / KERNEL_BUCKETS;; rest /= 2) {
        struct kernel_entry *entry = *query->link;
        if (!entry || (entry_has_names(entry, query->file, query->name) &&
                       strcmp(entry->folder, folder) == 0))
            return entry;
        query->link = &entry->sides[rest % 2];
    }
}

static const struct kernel_entry *find_current(struct query *query, const char *folder)
{
    const struct kernel_entry *entry = find(query, folder);
    return entry && entry->registry_version == query->version ? entry : NULL;
}

static struct kernel_entry *create_entry(const char *file, const char *name, const char *folder)
{
    struct kernel_entry *entry =
        calloc(1, sizeof *entry + strlen(file) + strlen(name) + strlen(folder) + 3);
    if (entry) {
        char *name_copy = stpcpy(entry->file, file) + 1;
        char *folder_copy = stpcpy(name_copy, name) + 1;
        stpcpy(folder_copy, folder);
        entry->name = name_copy;
        entry->folder = folder_copy;
    }
    return entry;
}

/// Enters a kernel, unless the entry has a newer one. NULL without memory.
static const struct kernel_entry *remember(struct query *query, const char *folder,
                                           const struct kernel *kernel)
{
    leaf_lock(&lock);
    struct kernel_entry *entry = find(query, folder);
    if (!entry)
        entry = create_entry(query->file, query->name, folder);
    if (entry && (!entry->kernel || query->version > entry->registry_version)) {
        entry->kernel = kernel;
        entry->registry_version = query->version;
        *query->link = entry;
    }
    leaf_unlock(&lock);
    return entry;
}

anydsl_status_t entry_search(struct name_table *table, name_resolver resolve, struct device *device,
                             const char *file, const char *name, const struct kernel_entry **result)
{
    const uint64_t hash = XXH3_64bits(name, strlen(name)) ^ (XXH3_64bits(file, strlen(file)) >> 1);
    struct query query = {table, file, name, hash, .version = registry_version};
    const struct kernel_entry *entry = find_current(&query, "");
    char current[PATH_MAX];
    const char *folder = "";
    if (!entry && !path_is_absolute(file)) {
        folder = os_current_folder(current) == 0 ? current : "(unknown)";
        entry = find_current(&query, folder);
    }
    if (!entry) {
        const struct kernel *kernel = NULL;
        TRY(resolve(device, file, name, &kernel));
        entry = remember(&query, kernel->is_from_disk ? folder : "", kernel);
    }
    if (!entry)
        return fail_memory();
    if (entry->folder[0] == '\0')
        atomic_store_explicit(name_hint(table, file, name), entry, memory_order_release);
    *result = entry;
    return ANYDSL_OK;
}
