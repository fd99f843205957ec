// A name ends in "anydsl-SPACE-PID-" and more. SPACE stands for the processes whose ids mean the
// same as ours: those of this boot of this machine, in this container. It is 0 where that is
// unknown.
#include "os/temporary.h"

#include "os/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define TAG "anydsl-"

enum {
    SPACE_DIGITS = 16,
    KEPT_NAME_BYTES = 128, // Leaves room for the rest within the longest name of a file.
    // Nothing tells whether a process of another space lives, but none works on one file this long.
    ABANDONED_AFTER_S = 7 * 24 * 3600,
    REMEMBERED_FOLDERS = 16,
    OPEN_FOLDERS = 8,
};

static uint64_t own_space(void)
{
    char boot[sizeof "01234567-89ab-cdef-0123-456789abcdef"];
    struct stat ids;
    const int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const bool known = read(file, boot, sizeof boot) == (ssize_t)sizeof boot &&
                       stat("/proc/self/ns/pid", &ids) == 0;
    close(file);
    return known ? XXH3_64bits_withSeed(boot, sizeof boot, ids.st_ino) : 0;
}

/// Reads the last tag of a name, since the name of the file to replace may have had one too.
static bool read_maker(const char *name, uint64_t *space, pid_t *process)
{
    const char *digits = NULL;
    for (const char *at = strstr(name, TAG); at; at = strstr(at + 1, TAG))
        digits = at + strlen(TAG);
    if (!digits || strspn(digits, "0123456789abcdef") != SPACE_DIGITS ||
        digits[SPACE_DIGITS] != '-')
        return false;
    char *end = NULL;
    const long id = strtol(digits + SPACE_DIGITS + 1, &end, 10);
    *space = strtoull(digits, NULL, 16);
    *process = (pid_t)id;
    return id > 0 && id <= INT32_MAX && *end == '-';
}

static bool is_abandoned(DIR *folder, const char *name, uint64_t our_space)
{
    uint64_t space = 0;
    pid_t process = 0;
    struct stat info;
    if (!read_maker(name, &space, &process) ||
        fstatat(dirfd(folder), name, &info, AT_SYMLINK_NOFOLLOW) != 0 || info.st_uid != geteuid())
        return false;
    if (space != 0 && space == our_space)
        return kill(process, 0) != 0 && errno == ESRCH;
    return time(NULL) - info.st_mtim.tv_sec > ABANDONED_AFTER_S;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

/// Removes a file, or a folder with all that it holds. Follows no link.
static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/// Each process does this once for a folder, as listing it takes time.
static void sweep(const char *folder, uint64_t our_space)
{
    static _Atomic uint64_t swept[REMEMBERED_FOLDERS];
    const uint64_t key = XXH3_64bits_withSeed(folder, strlen(folder), (uint64_t)getpid());
    DIR *listing =
        atomic_exchange(&swept[key % REMEMBERED_FOLDERS], key) != key ? opendir(folder) : NULL;
    if (!listing)
        return;
    for (const struct dirent *item = NULL; (item = readdir(listing));) {
        char *path = NULL;
        if (is_abandoned(listing, item->d_name, our_space) &&
            asprintf(&path, "%s/%s", folder, item->d_name) >= 0) {
            remove_tree(path);
            free(path);
        }
    }
    closedir(listing);
}

/// A name in `folder` that starts with `stem` and ends with `ending`.
static char *make_name(const char *folder, const char *stem, const char *ending)
{
    static atomic_uint names_made;
    const uint64_t space = own_space();
    sweep(folder, space);
    char *name = NULL;
    // The time tells apart processes that have had the same id.
    if (asprintf(&name, "%s/%.*s%s" TAG "%016" PRIx64 "-%d-%x.%" PRIx64 "%s", folder,
                 KEPT_NAME_BYTES, stem, *stem ? "." : "", space, getpid(), names_made++, clock_ns(),
                 ending) >= 0)
        return name;
    errno = ENOMEM;
    return NULL;
}

char *temporary_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path)) : strdup(".");
    char *name = folder ? make_name(folder, slash ? slash + 1 : path, "") : NULL;
    free(folder);
    return name;
}

/// Its user holds `path`. The folder stays open, so that emptying it takes neither memory nor a
/// descriptor: a lack of those may be why the work in it has failed.
struct folder {
    DIR *listing;
    char path[];
};

static char *make_folder(const char *parent)
{
    // Other users may write to the parent, and must not be able to guess the name.
    char *path = make_name(parent, "", "XXXXXX");
    struct folder *folder = path ? malloc(sizeof *folder + strlen(path) + 1) : NULL;
    const bool is_made = folder && mkdtemp(path);
    if (is_made && (folder->listing = opendir(path))) {
        memcpy(folder->path, path, strlen(path) + 1);
        free(path);
        return folder->path;
    }
    const int error = folder ? errno : ENOMEM;
    if (is_made)
        remove(path);
    free(folder);
    free(path);
    errno = error;
    return NULL;
}

char *temporary_folder(const char *parent)
{
    if (parent)
        return make_folder(parent);
    const char *chosen = secure_getenv("TMPDIR");
    const bool is_chosen = chosen && chosen[0] == '/';
    char *made = is_chosen ? make_folder(chosen) : NULL;
    return made || (is_chosen && errno == ENOMEM) ? made : make_folder("/tmp");
}

void temporary_folder_remove(char *path)
{
    struct folder *folder = (void *)(path - offsetof(struct folder, path));
    rewinddir(folder->listing);
    for (const struct dirent *entry = NULL; (entry = readdir(folder->listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            unlinkat(dirfd(folder->listing), entry->d_name, 0);
    closedir(folder->listing);
    // A program may have made folders in it.
    if (remove(path) != 0)
        remove_tree(path);
    free(folder);
}
