// The kernel cache on disk: one container for each key. It never fails a build: an entry that
// cannot be read is a miss, and one that cannot be written is left out.
#pragma once

#include "formats/container.h"
#include "os/lock_file.h"

struct cache_key {
    char digits[33];
};

/// NULL or "" restores the default.
anydsl_status_t cache_directory_set(const char *directory);

/// The folder that was set, else `ANYDSL_CACHE_DIR`, else one in the XDG cache folder, else "".
/// Never freed. NULL without memory.
const char *cache_directory(void);

/// While it is off, nothing is found or stored.
bool cache_is_on(void);

/// The key for everything that `identity` describes.
struct cache_key cache_key_of(const struct text *identity);

/// Finds an entry whose inputs are still as they were. On a hit, `entry` points into `file`, with
/// the list of those (see base/inputs.h) as its `diagnostic_id`. The caller frees `file` in either
/// case.
bool cache_find(const struct cache_key *key, struct text *file, struct container *entry);

/// As `cache_find`, for a caller that builds and stores the entry after a miss. Waits for another
/// thread or process that is doing so. After a miss, the caller releases `lock` once it has stored.
bool cache_find_or_lock(const struct cache_key *key, struct text *file, struct container *entry,
                        struct lock_file *lock);

/// An entry keeps the compiler's warnings where an artifact has its first kernel's name.
static inline const char *cache_entry_log(const struct container *entry)
{
    return entry->kernel_count > 0 ? entry->kernel_names : "";
}

/// `inputs` lists what the binary depends on that the key could not know of. `log` has the
/// compiler's warnings.
void cache_store(const struct cache_key *key, const char *inputs, const char *log,
                 const char *format, const char *target, const struct text *binary);

/// Names a plain file of the cache by its `contents` and an `ending`, which with the rest of the
/// name must end in ".so" or ".art". `folder` is the cache's. False if the path is too long.
bool cache_name_file(const char *folder, const struct text *contents, const char *ending,
                     char path[PATH_MAX]);

/// Sees to it that such a file exists and has these contents. It counts towards the cap, and is
/// dropped like an entry. False if that fails, or if it would crowd out the entries.
bool cache_keep_file(const char *path, const void *data, size_t size);

void cache_remove(const struct cache_key *key);

/// Drops the least recently used entries until at most `keep_bytes` remain, and tells what is left.
anydsl_status_t cache_trim(uint64_t keep_bytes, anydsl_cache_stats_t *stats);
