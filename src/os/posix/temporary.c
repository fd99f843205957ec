// A name contains "anydsl-SPACE-PID-". Processes have the same SPACE if they share their process
// ids: same machine, boot and container. It is 0 where that is unknown.
#include "os/temporary.h"

#include "os/clock.h"
#include "os/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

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
    char boot[sizeof "01234567"] = "";
    struct stat ids;
    const int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const bool known =
        read(file, boot, sizeof boot - 1) > 0 && stat("/proc/self/ns/pid", &ids) == 0;
    close(file);
    return known ? strtoull(boot, NULL, 16) << 32 ^ ids.st_ino : 0;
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

struct sweep {
    const char *folder;
    uint64_t space;
};

static void remove_if_abandoned(void *context, const void *name, size_t size)
{
    (void)size;
    const struct sweep *sweep = context;
    // The last tag counts, since the name of the file to replace may have had one too.
    const char *space = NULL;
    for (const char *at = strstr(name, TAG); at; at = strstr(at + 1, TAG))
        space = at + strlen(TAG);
    if (!space || strspn(space, "0123456789abcdef") != SPACE_DIGITS || space[SPACE_DIGITS] != '-')
        return;
    char *end = NULL;
    const long process = strtol(space + SPACE_DIGITS + 1, &end, 10);
    char path[PATH_MAX];
    struct stat info;
    if (process <= 0 || process > INT32_MAX || *end != '-' ||
        snprintf(path, sizeof path, "%s/%s", sweep->folder, (const char *)name) >= PATH_MAX ||
        fstatat(AT_FDCWD, path, &info, AT_SYMLINK_NOFOLLOW) != 0 || info.st_uid != geteuid())
        return;
    const bool is_our_space = sweep->space != 0 && strtoull(space, NULL, 16) == sweep->space;
    if (is_our_space ? kill((pid_t)process, 0) != 0 && errno == ESRCH
                     : time(NULL) - info.st_mtim.tv_sec > ABANDONED_AFTER_S)
        remove_tree(path);
}

/// Each process does this once for a folder, as listing it takes time.
static void sweep_once(struct sweep sweep)
{
    static _Atomic uint64_t swept[REMEMBERED_FOLDERS];
    uint64_t hash = (uint64_t)getpid();
    for (const char *at = sweep.folder; *at; at++)
        hash = 131 * hash + (unsigned char)*at;
    if (atomic_exchange(&swept[hash % REMEMBERED_FOLDERS], hash) != hash)
        os_folder_list(sweep.folder, remove_if_abandoned, &sweep);
}

/// A name in `folder` that starts with `stem` and ends with `ending`. NULL without memory.
static char *make_name(const char *folder, const char *stem, const char *ending)
{
    static atomic_uint names_made;
    const uint64_t space = own_space();
    sweep_once((struct sweep){folder, space});
    char *name = NULL;
    // The time tells apart processes that have had the same id.
    const int length = asprintf(&name, "%s/%.*s%s" TAG "%016" PRIx64 "-%d-%x.%" PRIx64 "%s", folder,
                                KEPT_NAME_BYTES, stem, *stem ? "." : "", space, getpid(),
                                names_made++, clock_ns(), ending);
    return length >= 0 ? name : NULL;
}

char *temporary_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path)) : strdup(".");
    char *name = folder ? make_name(folder, slash ? slash + 1 : path, "") : NULL;
    free(folder);
    return name;
}

/// Callers get `path`. The folder stays open, so that emptying it takes neither memory nor a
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
