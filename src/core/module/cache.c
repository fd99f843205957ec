#include "core/module/cache.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "base/numbers.h"
#include "core/module/cache_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_LIMIT (512 * MIB)
#define ENTRY_SUFFIX ".anydsl"
enum {
    KEY_DIGITS = 32,
    ABANDONED_AFTER_S = 3600, // A temporary file this old lost its writer.
    HEADROOM_SHARE = 8,       // Pruning leaves this part of the limit free, so that it is rare.
};

struct entry {
    struct timespec used;
    uint64_t size;
    char name[KEY_DIGITS + sizeof ENTRY_SUFFIX];
};

bool cache_is_on(void)
{
    const char *directory = environment_flag("ANYDSL_CACHE", true) ? cache_directory() : NULL;
    return directory && directory[0] != '\0';
}

static uint64_t size_limit(void)
{
    return environment_size("ANYDSL_CACHE_LIMIT", DEFAULT_LIMIT);
}

struct cache_key cache_key_of(const struct text *identity)
{
    struct cache_key key;
    XXH128_hash_t hash = XXH3_128bits(identity->data, identity->size);
    snprintf(key.digits, sizeof key.digits, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return key;
}

static bool entry_path(const char *directory, const struct cache_key *key, struct text *path)
{
    if (!directory || directory[0] == '\0')
        return false;
    text_printf(path, "%s/%s" ENTRY_SUFFIX, directory, key->digits);
    return !path->failed;
}

/// An entry is code that will run, so it must come from this user.
static bool is_trusted(int descriptor)
{
    struct stat info;
    return fstat(descriptor, &info) == 0 && info.st_uid == geteuid() &&
           !(info.st_mode & (S_IWGRP | S_IWOTH));
}

/// The time of modification stands for that of last use. The kernel's own clock is too coarse.
static void mark_used(const char *path)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

bool cache_find(const struct cache_key *key, struct text *file, struct container *entry)
{
    struct text path = {0};
    int descriptor = entry_path(cache_directory(), key, &path)
                         ? open(path.data, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW)
                         : -1;
    bool hit = descriptor >= 0 && is_trusted(descriptor) &&
               file_read_open(descriptor, path.data, size_limit(), file) == ANYDSL_OK &&
               container_read(file, entry) == ANYDSL_OK &&
               strncmp(entry->diagnostic_id, key->digits, KEY_DIGITS) == 0 &&
               inputs_are_current(entry->diagnostic_id + KEY_DIGITS);
    if (hit) {
        entry->diagnostic_id += KEY_DIGITS;
        mark_used(path.data);
    }
    if (descriptor >= 0)
        close(descriptor);
    text_free(&path);
    return hit;
}

void cache_remove(const struct cache_key *key)
{
    struct text path = {0};
    if (entry_path(cache_directory(), key, &path))
        unlink(path.data);
    text_free(&path);
}

/// Appends the folder's entries, and removes abandoned temporary files. Touches nothing else.
/// Returns 0 or an error number.
static int list_entries(DIR *folder, struct text *entries)
{
    for (;;) {
        errno = 0;
        const struct dirent *item = readdir(folder);
        if (!item)
            return errno;
        const char *name = item->d_name;
        if (strspn(name, "0123456789abcdef") != KEY_DIGITS ||
            strncmp(name + KEY_DIGITS, ENTRY_SUFFIX, strlen(ENTRY_SUFFIX)) != 0)
            continue;
        struct stat info;
        if (fstatat(dirfd(folder), name, &info, AT_SYMLINK_NOFOLLOW) != 0) {
            if (errno != ENOENT)
                return errno;
            continue;
        }
        struct entry entry = {.used = info.st_mtim, .size = (uint64_t)info.st_size};
        if (strlen(name) < sizeof entry.name) {
            text_copy(entry.name, sizeof entry.name, name);
            text_append(entries, &entry, sizeof entry);
        } else if (time(NULL) - info.st_mtim.tv_sec > ABANDONED_AFTER_S) {
            unlinkat(dirfd(folder), name, 0);
        }
    }
}

static anydsl_status_t fail_to_list(const char *directory, int error)
{
    return fail(ANYDSL_IO_ERROR, "cannot list '%s': %s", directory, strerror(error));
}

static int by_last_use(const void *left, const void *right)
{
    const struct timespec *a = &((const struct entry *)left)->used;
    const struct timespec *b = &((const struct entry *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/// If the folder holds more than `limit`, drops the least recently used entries down to `goal`, but
/// never the newest `spared`. Adds what it then holds to `stats`.
static anydsl_status_t prune(const char *directory, uint64_t limit, uint64_t goal, size_t spared,
                             anydsl_cache_stats_t *stats)
{
    DIR *folder = opendir(directory);
    if (!folder)
        return errno == ENOENT ? ANYDSL_OK : fail_to_list(directory, errno);
    struct text list = {0};
    const int error = list_entries(folder, &list);
    anydsl_status_t status = error != 0 ? fail_to_list(directory, error) : text_status(&list);
    struct entry *entries = (struct entry *)(void *)list.data;
    const size_t count = list.size / sizeof *entries;
    stats->entries += count;
    for (size_t i = 0; i < count; i++)
        stats->bytes += entries[i].size;
    // A power cut can leave entries empty, and a limit of 0 removes those too.
    if (count > 0 && (stats->bytes > limit || limit == 0)) {
        qsort(entries, count, sizeof *entries, by_last_use);
        for (size_t i = 0; i + spared < count && (stats->bytes > goal || goal == 0); i++) {
            if (unlinkat(dirfd(folder), entries[i].name, 0) != 0 && errno != ENOENT)
                status = fail(ANYDSL_IO_ERROR, "cannot remove '%s/%s': %s", directory,
                              entries[i].name, strerror(errno));
            stats->bytes -= entries[i].size;
            stats->entries--;
        }
    }
    text_free(&list);
    closedir(folder);
    return status;
}

anydsl_status_t cache_trim(uint64_t keep_bytes, anydsl_cache_stats_t *stats)
{
    *stats = (anydsl_cache_stats_t){.limit_bytes = size_limit()};
    const char *directory = cache_directory();
    return directory ? prune(directory, keep_bytes, keep_bytes, 0, stats) : fail_memory();
}

/// Lists the folder only when this process's own count says that it may be full.
static void account(const char *directory, uint64_t added, uint64_t limit)
{
    static struct work_lock lock;
    static const char *counted_directory = "";
    static uint64_t counted, added_since;
    work_lock(&lock);
    added_since += added;
    if (directory != counted_directory || counted + added_since > limit ||
        added_since > limit / HEADROOM_SHARE) {
        anydsl_cache_stats_t left = {0};
        prune(directory, limit, limit - limit / HEADROOM_SHARE, 1, &left);
        counted = left.bytes;
        counted_directory = directory;
        added_since = 0;
    }
    work_unlock(&lock);
}

static void create_folders(char *file_path)
{
    for (char *slash = strchr(file_path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(file_path, S_IRWXU);
        *slash = '/';
    }
}

void cache_store(const struct cache_key *key, const char *inputs, const char *format,
                 const char *target, const struct text *binary)
{
    struct text id = {0};
    text_printf(&id, "%s%s", key->digits, inputs);
    const struct container entry = {.format = format,
                                    .target = target,
                                    .diagnostic_id = text_string(&id),
                                    .data = binary->data,
                                    .size = binary->size};
    const char *directory = cache_directory();
    const uint64_t limit = size_limit();
    struct text file = {0};
    struct text path = {0};
    if (!id.failed && container_write(&entry, &file) == ANYDSL_OK && file.size <= limit &&
        entry_path(directory, key, &path)) {
        create_folders(path.data);
        if (file_replace(path.data, file.data, file.size, FILE_DISPOSABLE) == ANYDSL_OK) {
            mark_used(path.data);
            account(directory, file.size, limit);
        }
    }
    text_free(&id);
    text_free(&file);
    text_free(&path);
}
