#include "core/module/name_table.h"

#include "base/hash.h"
#include "core/module/module.h"
#include "os/path.h"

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

struct leaf_lock names_lock;

static bool has_names(const struct kernel_entry *entry, const char *file, const char *name)
{
    return strcmp(entry->name, name) == 0 && strcmp(entry->file, file) == 0;
}

static _Atomic(const struct kernel_entry *) *hint_for(struct name_table *table, const char *file,
                                                      const char *name)
{
    return &table->hints[scatter((uintptr_t)file + (uintptr_t)name, KERNEL_BUCKET_BITS)];
}

static const char *current_folder(char buffer[PATH_MAX])
{
    return os_current_folder(buffer) == 0 ? buffer : "(unknown)";
}

struct query {
    struct name_table *table;
    const char *file, *name;
    uint64_t hash, version;
    _Atomic(struct kernel_entry *) *link; // Where the last search ended.
};

static struct query query_for(struct name_table *table, const char *file, const char *name)
{
    const uint64_t hash = XXH3_64bits(name, strlen(name)) ^ (XXH3_64bits(file, strlen(file)) >> 1);
    return (struct query){table, file, name, hash, .version = registry_version};
}

static struct kernel_entry *find(struct query *query, const char *folder)
{
    query->link = &query->table->buckets[query->hash % KERNEL_BUCKETS];
    for (uint64_t rest = query->hash / KERNEL_BUCKETS;; rest /= 2) {
        struct kernel_entry *entry = *query->link;
        if (!entry ||
            (has_names(entry, query->file, query->name) && strcmp(entry->folder, folder) == 0))
            return entry;
        query->link = &entry->sides[rest % 2];
    }
}

static void set_hint(const struct query *query, const struct kernel_entry *entry)
{
    atomic_store_explicit(hint_for(query->table, query->file, query->name), entry,
                          memory_order_release);
}

/// The entry's kernel, or NULL if that is missing or stale.
static const struct kernel *find_current(struct query *query, const char *folder)
{
    const struct kernel_entry *entry = find(query, folder);
    if (!entry || entry->registry_version != registry_version)
        return NULL;
    set_hint(query, entry);
    return entry->kernel;
}

__attribute__((noinline)) static const struct kernel *search(struct name_table *table,
                                                             const char *file, const char *name)
{
    char buffer[PATH_MAX];
    struct query query = query_for(table, file, name);
    const struct kernel *kernel = find_current(&query, "");
    return kernel || path_is_absolute(file) ? kernel : find_current(&query, current_folder(buffer));
}

const struct kernel *name_table_peek(struct name_table *table, const char *file, const char *name)
{
    char buffer[PATH_MAX];
    const struct kernel_entry *entry = *hint_for(table, file, name);
    if (!entry || entry->registry_version != registry_version || !has_names(entry, file, name) ||
        (entry->folder[0] && strcmp(entry->folder, current_folder(buffer)) != 0))
        return search(table, file, name);
    return entry->kernel;
}

/// The same as `find_current`, with a reference.
static const struct kernel *acquire_current(struct query *query, const char *folder)
{
    leaf_lock(&names_lock);
    const struct kernel *kernel = find_current(query, folder);
    if (kernel)
        module_retain(kernel->module);
    leaf_unlock(&names_lock);
    return kernel;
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

/// Enters a kernel, unless the entry has a newer one. False without memory.
static bool remember(struct query *query, const char *folder, const struct kernel *kernel)
{
    leaf_lock(&names_lock);
    struct kernel_entry *entry = find(query, folder);
    if (!entry)
        entry = create_entry(query->file, query->name, folder);
    if (entry && (!entry->kernel || query->version > entry->registry_version)) {
        entry->kernel = kernel;
        entry->registry_version = query->version;
        *query->link = entry;
        set_hint(query, entry);
    }
    leaf_unlock(&names_lock);
    return entry != NULL;
}

static bool is_from_disk(const struct kernel *kernel)
{
    return kernel->module && module_source(kernel->module)->is_from_disk;
}

anydsl_status_t name_table_acquire(struct name_table *table, name_resolver resolve,
                                   struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    struct query query = query_for(table, file, name);
    *kernel = acquire_current(&query, "");
    char current[PATH_MAX];
    const char *folder = "";
    if (!*kernel && !path_is_absolute(file)) {
        folder = current_folder(current);
        *kernel = acquire_current(&query, folder);
    }
    if (*kernel)
        return ANYDSL_OK;
    const struct kernel *found = NULL;
    TRY(resolve(device, file, name, &found));
    if (!remember(&query, is_from_disk(found) ? folder : "", found)) {
        kernel_release(found);
        return fail_memory();
    }
    *kernel = found;
    return ANYDSL_OK;
}
