#include "formats/cache.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "base/intern.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/fork.h"

#include <inttypes.h>

// The default cap is a share of the disk, between these two.
#define LEAST_DEFAULT_LIMIT (512 * MIB)
#define MOST_DEFAULT_LIMIT (32 * GIB)
// A folder of this size has about a thousand names.
#define SMALL_FOLDER_BYTES (64 * KIB)
#define ENTRY_SUFFIX ".anydsl"
// A builder may hang where that cannot be seen: on another machine, or in a frozen container.
#define LONGEST_WAIT_NS (30 * NS_PER_S)
enum {
    KEY_DIGITS = 32,
    ABANDONED_AFTER_S = 3600, // A temporary file or a lock this old lost its writer.
    HEADROOM_SHARE = 8,       // Pruning leaves this part of the limit free, so that it is rare.
    DISK_SHARE = 4,
    LISTINGS_PER_LIMIT = 1024,
};

struct entry {
    int64_t used_ns; // Its time of modification.
    uint64_t size;
    const char *name;
    bool is_plain_file;
};

static _Atomic(const char *) chosen_directory;

anydsl_status_t cache_directory_set(const char *directory)
{
    const bool is_chosen = directory && *directory;
    const char *kept = is_chosen ? intern(directory) : NULL;
    if (is_chosen && !kept)
        return fail_memory();
    chosen_directory = kept;
    return ANYDSL_OK;
}

const char *cache_directory(void)
{
    const char *chosen = chosen_directory;
    if (chosen)
        return chosen;
    const char *own = environment_string("ANYDSL_CACHE_DIR");
    const char *xdg = environment_string(CACHE_HOME_VARIABLE);
    const char *home = environment_string("HOME");
    char path[PATH_MAX] = "";
    if (xdg && path_is_absolute(xdg))
        path_format(path, "%s/anydsl", xdg);
    else if (home)
        path_format(path, "%s/.cache/anydsl", home);
    return intern(own ? own : path);
}

/// NULL while the cache is off.
static const char *directory_in_use(void)
{
    const char *directory = environment_flag("ANYDSL_CACHE", true) ? cache_directory() : NULL;
    return directory && *directory ? directory : NULL;
}

bool cache_is_on(void)
{
    return directory_in_use() != NULL;
}

static uint64_t limit_or(uint64_t fallback)
{
    return environment_size("ANYDSL_CACHE_LIMIT", fallback);
}

static uint64_t size_limit(const char *directory)
{
    // A folder that is yet to be made will be on the disk of the nearest one above it.
    char path[PATH_MAX];
    struct volume_info volume = {0};
    path_format(path, "%s%s", path_is_absolute(directory) ? "" : "./", directory);
    for (char *slash = NULL;
         os_volume_info(path, &volume) == ENOENT && (slash = path_last_separator(path));)
        slash[slash[1] != '\0'] = '\0'; // First the name, and then its slash.
    // Not knowing the size is no reason to drop entries.
    const uint64_t share = volume.size > 0 ? volume.size / DISK_SHARE : UINT64_MAX;
    return limit_or(min_u64(max_u64(share, LEAST_DEFAULT_LIMIT), MOST_DEFAULT_LIMIT));
}

struct cache_key cache_key_of(const struct text *identity)
{
    struct cache_key key;
    XXH128_hash_t hash = XXH3_128bits(identity->data, identity->size);
    snprintf(key.digits, sizeof key.digits, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return key;
}

static bool entry_path(const char *directory, const struct cache_key *key, char path[PATH_MAX])
{
    return directory && path_format(path, "%s/%s" ENTRY_SUFFIX, directory, key->digits);
}

/// An entry is code that will run, so it must come from this user.
static bool read_entry(const char *path, struct text *file)
{
    static atomic_bool has_warned;
    const size_t limit = min_u64(limit_or(MOST_DEFAULT_LIMIT), SIZE_MAX);
    const int error = os_file_read(path, FILE_OF_THIS_USER, limit, text_sink, file);
    if (error == EPERM && !atomic_exchange(&has_warned, true))
        warn("ignoring the cached kernel '%s' and compiling it again, since another user owns it "
             "or may write to it; if that mount shows every file so, set ANYDSL_CACHE_DIR to a "
             "folder elsewhere",
             path);
    return error == 0 && !file->failed;
}

bool cache_find(const struct cache_key *key, struct text *file, struct container *entry)
{
    char path[PATH_MAX];
    if (!entry_path(directory_in_use(), key, path) || !read_entry(path, file) ||
        container_read(file, entry) != ANYDSL_OK ||
        !text_starts_with(entry->diagnostic_id, key->digits) ||
        !inputs_are_current(entry->diagnostic_id + KEY_DIGITS))
        return false;
    entry->diagnostic_id += KEY_DIGITS;
    os_file_touch(path);
    return true;
}

bool cache_find_or_lock(const struct cache_key *key, struct text *file, struct container *entry,
                        struct lock_file *lock)
{
    const char *directory = directory_in_use();
    char path[PATH_MAX];
    if (!directory || !path_format(path, "%s/%s" ENTRY_SUFFIX ".lock", directory, key->digits))
        return false;
    if (cache_find(key, file, entry)) {
        remove(path); // Its builder may have been killed between storing and releasing.
        return true;
    }
    if (os_folder_create(directory, FOLDER_PRIVATE) != 0)
        return false;
    lock_file_take(lock, path, LONGEST_WAIT_NS);
    text_free(file);
    const bool is_found = cache_find(key, file, entry);
    if (is_found)
        lock_file_release(lock);
    return is_found;
}

void cache_remove(const struct cache_key *key)
{
    char path[PATH_MAX];
    if (entry_path(directory_in_use(), key, path))
        remove(path);
}

/// Appends a `struct entry` for each of the `names` that is one or a plain file, and removes
/// abandoned temporary files. Touches nothing else.
static int list_entries(const char *directory, const struct text *names, struct text *entries)
{
    FOR_EACH_STRING (name, names) {
        char path[PATH_MAX];
        struct file_info info;
        if (strspn(name, "0123456789abcdef") != KEY_DIGITS ||
            !text_starts_with(name + KEY_DIGITS, ENTRY_SUFFIX) ||
            !path_format(path, "%s/%s", directory, name))
            continue;
        const int error = os_file_info(path, &info);
        if (error != 0 && error != ENOENT)
            return error;
        const char *extension = path_extension(name);
        const struct entry entry = {info.modified_ns, info.size, name,
                                    strcmp(extension, LIBRARY_EXTENSION) == 0 ||
                                        strcmp(extension, "art") == 0};
        if (error == 0 && (entry.is_plain_file || strcmp(name + KEY_DIGITS, ENTRY_SUFFIX) == 0))
            text_append(entries, &entry, sizeof entry);
        else if (error == 0 &&
                 (calendar_ns() - entry.used_ns) / (int64_t)NS_PER_S > ABANDONED_AFTER_S)
            remove(path);
    }
    return names->failed || entries->failed ? ENOMEM : 0;
}

static int by_last_use(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

/// If the folder has more than `limit`, drops the least recently used entries down to `goal`, but
/// never the newest `spared`. Adds what is left to `stats`.
static anydsl_status_t prune(const char *directory, uint64_t limit, uint64_t goal, size_t spared,
                             anydsl_cache_stats_t *stats)
{
    struct text names = {0};
    struct text list = {0};
    int error = os_folder_list(directory, text_sink, &names);
    if (error == 0)
        error = list_entries(directory, &names, &list);
    anydsl_status_t status = file_status(error == ENOENT ? 0 : error, "list", directory);
    struct entry *entries = (struct entry *)(void *)list.data;
    const size_t count = list.size / sizeof *entries;
    for (size_t i = 0; i < count; i++) {
        stats->bytes += entries[i].size;
        stats->entries += !entries[i].is_plain_file;
    }
    // A power cut can leave entries empty, and a limit of 0 removes those too.
    if (count > 0 && (stats->bytes > limit || limit == 0)) {
        qsort(entries, count, sizeof *entries, by_last_use);
        for (size_t i = 0; i + spared < count && (stats->bytes > goal || goal == 0); i++) {
            char path[PATH_MAX];
            path_format(path, "%s/%s", directory, entries[i].name);
            const int failure = remove(path) == 0 || errno == ENOENT ? 0 : errno;
            if (failure == EACCES && entries[i].is_plain_file)
                continue; // Windows keeps a library that is loaded.
            if (failure != 0)
                status = file_status(failure, "remove", path);
            stats->bytes -= entries[i].size;
            stats->entries -= !entries[i].is_plain_file;
        }
    }
    text_free(&list);
    text_free(&names);
    return status;
}

anydsl_status_t cache_trim(uint64_t keep_bytes, anydsl_cache_stats_t *stats)
{
    const char *directory = cache_directory();
    *stats = (anydsl_cache_stats_t){.limit_bytes = size_limit(directory ? directory : "")};
    return directory ? prune(directory, keep_bytes, keep_bytes, 0, stats) : fail_memory();
}

/// Listing a large folder takes longer than a small build. So processes draw lots, in proportion to
/// what they add, and together list it so many times while they add as much as the cap.
static bool is_turn_to_list(const char *directory, uint64_t added, uint64_t limit)
{
    struct file_info folder;
    os_file_info(directory, &folder);
    return folder.size <= SMALL_FOLDER_BYTES ||
           clock_ns() % (limit / LISTINGS_PER_LIMIT + 1) < added;
}

/// Lists the folder only when this process's own count says that it may be full.
static void account(const char *directory, uint64_t added, uint64_t limit)
{
    static struct work_lock lock;
    static const char *counted_directory = "";
    static uint64_t counted, added_since;
    work_lock(&lock);
    added_since += added;
    if ((directory != counted_directory && is_turn_to_list(directory, added, limit)) ||
        counted + added_since > limit || added_since > limit / HEADROOM_SHARE) {
        anydsl_cache_stats_t left = {0};
        prune(directory, limit, limit - limit / HEADROOM_SHARE, 1, &left);
        counted = left.bytes;
        counted_directory = directory;
        added_since = 0;
    }
    work_unlock(&lock);
}

void cache_store(const struct cache_key *key, const char *inputs, const char *log,
                 const char *format, const char *target, const struct text *binary)
{
    const char *directory = directory_in_use();
    char path[PATH_MAX];
    if (!entry_path(directory, key, path))
        return;
    struct text id = {0};
    text_printf(&id, "%s%s", key->digits, inputs);
    const struct container entry = {.format = format,
                                    .target = target,
                                    .diagnostic_id = text_string(&id),
                                    .kernel_names = log,
                                    .kernel_names_size = strlen(log) + 1,
                                    .kernel_count = 1,
                                    .data = binary->data,
                                    .size = binary->size};
    const uint64_t limit = size_limit(directory);
    struct text file = {0};
    if (!id.failed && container_write(&entry, &file) == ANYDSL_OK && file.size <= limit &&
        os_folder_create(directory, FOLDER_PRIVATE) == 0 &&
        os_file_replace(path, file.data, file.size, FILE_DISPOSABLE) == 0) {
        os_file_touch(path);
        account(directory, file.size, limit);
    }
    text_free(&id);
    text_free(&file);
}

bool cache_name_file(const char *folder, const struct text *contents, const char *ending,
                     char path[PATH_MAX])
{
    return path_format(path, "%s/%s" ENTRY_SUFFIX ".%s", folder, cache_key_of(contents).digits,
                       ending);
}

/// What is left to compare a file with. `data` is NULL after a difference.
struct expected {
    const char *data;
    size_t size;
};

static void compare_piece(void *context, const void *piece, size_t size)
{
    struct expected *rest = context;
    const bool is_same = rest->data && size <= rest->size && memcmp(rest->data, piece, size) == 0;
    *rest =
        is_same ? (struct expected){rest->data + size, rest->size - size} : (struct expected){0};
}

bool cache_keep_file(const char *path, const void *data, size_t size)
{
    struct expected rest = {data, size};
    if (os_file_read(path, FILE_OF_THIS_USER, size, compare_piece, &rest) == 0 && rest.data &&
        rest.size == 0) {
        os_file_touch(path);
        return true;
    }
    const char *directory = directory_in_use();
    const uint64_t limit = directory ? size_limit(directory) : 0;
    if (!directory || size > limit / HEADROOM_SHARE ||
        os_file_replace(path, data, size, FILE_DISPOSABLE) != 0)
        return false;
    os_file_touch(path);
    account(directory, size, limit);
    return true;
}
