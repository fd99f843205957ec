// A name contains "anydsl-MACHINE-PID-", since a folder may be shared with other machines.
#include "os/windows/temporary.h"

#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"
#include "os/windows/owner.h"

#include <inttypes.h>
#include <stdatomic.h>

enum { KEPT_NAME_BYTES = 128, REMEMBERED_FOLDERS = 16 };

struct sweep {
    const char *folder;
    char tag[sizeof "anydsl-01234567-"];
};

static uint32_t hash(const char *text)
{
    uint32_t sum = 1;
    while (*text)
        sum = 131 * sum + (unsigned char)*text++;
    return sum;
}

/// Removes a file, or a folder with all that it holds. Follows no link.
static void remove_entry(void *folder, const void *name, size_t size)
{
    (void)size;
    char *path = NULL;
    if (asprintf(&path, "%s/%s", (const char *)folder, (const char *)name) < 0)
        return;
    // A link goes at the first try.
    if (remove(path) != 0 && errno == ENOTEMPTY) {
        os_folder_list(path, remove_entry, path);
        remove(path);
    }
    free(path);
}

static bool has_ended(DWORD id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    if (!process)
        return GetLastError() == ERROR_INVALID_PARAMETER;
    const bool ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return ended;
}

static bool is_own(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    HANDLE file = open_path(path, READ_CONTROL, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const int error = check_owner(file, 0);
    CloseHandle(file);
    return error == 0;
}

static void remove_if_abandoned(void *context, const void *name, size_t size)
{
    const struct sweep *sweep = context;
    // The last tag counts, since the name of the file to replace may have had one too.
    char *end = NULL;
    DWORD process = 0;
    for (const char *at = name; (at = strstr(at, sweep->tag)); at++)
        process = strtoul(at + strlen(sweep->tag), &end, 10);
    if (process != 0 && *end == '-' && has_ended(process) && is_own(sweep->folder, name))
        remove_entry((void *)sweep->folder, name, size);
}

/// A name in `folder` that starts with `stem`. NULL without memory.
static char *make_name(const char *folder, const char *stem)
{
    static _Atomic uint32_t swept[REMEMBERED_FOLDERS];
    static atomic_uint names_made;
    char machine[MAX_COMPUTERNAME_LENGTH + 1] = "";
    GetComputerNameA(machine, &(DWORD){sizeof machine});
    struct sweep sweep = {.folder = folder};
    snprintf(sweep.tag, sizeof sweep.tag, "anydsl-%08x-", hash(machine));
    if (atomic_exchange(&swept[hash(folder) % REMEMBERED_FOLDERS], hash(folder)) != hash(folder))
        os_folder_list(folder, remove_if_abandoned, &sweep);

    size_t kept = strnlen(stem, KEPT_NAME_BYTES);
    while (kept > 0 && (stem[kept] & 0xC0) == 0x80) // Not within a letter.
        kept--;
    char *name = NULL;
    const int length =
        asprintf(&name, "%s/%.*s%s%s%lu-%x.%" PRIx64, folder, (int)kept, stem, *stem ? "." : "",
                 sweep.tag, GetCurrentProcessId(), names_made++, clock_ns());
    if (length >= 0)
        return name;
    errno = ENOMEM;
    return NULL;
}

char *temporary_name(const char *path)
{
    const char *slash = path_last_separator(path);
    char *folder = slash ? strndup(path, (size_t)(slash - path)) : strdup(".");
    char *name = folder ? make_name(folder, slash ? slash + 1 : path) : NULL;
    free(folder);
    return name;
}

char *temporary_path(void)
{
    wchar_t wide[PATH_MAX];
    char folder[PATH_MAX];
    if ((errno = narrow_path(wide, GetTempPathW(PATH_MAX, wide), folder)))
        return NULL;
    *strrchr(folder, '/') = '\0';
    // Compilers must be able to take it, whatever the user is called.
    char plain[PATH_MAX];
    return make_name(os_file_open_alias(folder, plain, &(os_file_t){NULL}) == 0 ? plain : folder,
                     "");
}

char *temporary_folder(const char *parent)
{
    char *path = parent ? make_name(parent, "") : temporary_path();
    wchar_t wide[PATH_MAX];
    if (!path || (private_security() && widen_path(path, wide) &&
                  CreateDirectoryW(wide, private_security())))
        return path;
    const int error = last_error();
    free(path);
    errno = error;
    return NULL;
}

void temporary_folder_remove(char *path)
{
    os_folder_list(path, remove_entry, path);
    remove(path);
    free(path);
}
