#include "os/path.h"

#include "os/windows/owner.h"

#include <wchar.h>

int os_path_real(const char *path, char real[PATH_MAX])
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    wchar_t wide[PATH_MAX];
    DWORD length = GetFinalPathNameByHandleW(file, wide, PATH_MAX, 0);
    CloseHandle(file);
    // Some RAM disks and virtual drives do not tell.
    if (length == 0 && widen_path(path, wide))
        length = (DWORD)wcslen(wide);
    return narrow_path(wide, length, real);
}

int os_current_folder(char folder[PATH_MAX])
{
    wchar_t wide[PATH_MAX];
    return narrow_path(wide, GetCurrentDirectoryW(PATH_MAX, wide), folder);
}

int os_executable_path(char path[PATH_MAX])
{
    wchar_t wide[PATH_MAX];
    return narrow_path(wide, GetModuleFileNameW(NULL, wide, PATH_MAX), path);
}

int os_remove(const char *path)
{
    wchar_t wide[PATH_MAX];
    if (widen_path(path, wide) &&
        (GetFileAttributesW(wide) & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide)
                                                             : DeleteFileW(wide)))
        return 0;
    errno = last_error();
    return -1;
}

static int create_one(const wchar_t *path, SECURITY_ATTRIBUTES *security)
{
    const int error = error_unless(CreateDirectoryW(path, security));
    return error != 0 && GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES ? error : 0;
}

int os_folder_create(const char *path, enum folder_access access)
{
    wchar_t wide[PATH_MAX];
    SECURITY_ATTRIBUTES *security = NULL;
    if (!widen_path(path, wide) || (access == FOLDER_PRIVATE && !(security = private_security())))
        return last_error();
    const int error = create_one(wide, security);
    if (error != ENOENT)
        return error;
    for (wchar_t *slash = wide; (slash = wcschr(slash + 1, '\\')); *slash = '\\') {
        *slash = '\0';
        CreateDirectoryW(wide, security);
    }
    return create_one(wide, security);
}

bool os_folder_is_protected(const char *real)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", real);
    // Others may add to the folders above it, as they may to C:\.
    DWORD rights = FILE_DELETE_CHILD | FILE_ADD_FILE | GENERIC_WRITE;
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0', rights = FILE_DELETE_CHILD) {
        slash[1] = '\0';
        HANDLE folder = open_path(path, READ_CONTROL, OPEN_EXISTING, 0, NULL);
        if (folder == INVALID_HANDLE_VALUE)
            return false;
        const int error = check_owner(folder, rights);
        CloseHandle(folder);
        if (error != 0)
            return false;
    }
    return true;
}

int os_volume_info(const char *path, struct volume_info *info)
{
    wchar_t wide[PATH_MAX];
    wchar_t top[PATH_MAX];
    ULARGE_INTEGER size;
    if (!widen_path(path, wide) || !GetDiskFreeSpaceExW(wide, NULL, &size, NULL) ||
        !GetVolumePathNameW(wide, top, PATH_MAX))
        return last_error();
    *info = (struct volume_info){size.QuadPart, .is_remote = GetDriveTypeW(top) == DRIVE_REMOTE};
    return 0;
}

int os_folder_list(const char *path, os_sink *sink, void *context)
{
    char name[PATH_MAX];
    wchar_t pattern[PATH_MAX];
    if (snprintf(name, sizeof name, "%s/*", path) >= PATH_MAX)
        return ENAMETOOLONG;
    WIN32_FIND_DATAW entry;
    HANDLE listing =
        widen_path(name, pattern) ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    if (listing == INVALID_HANDLE_VALUE)
        return last_error();
    do {
        if (narrow_path(entry.cFileName, (DWORD)wcslen(entry.cFileName), name) == 0 &&
            strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            sink(context, name, strlen(name) + 1);
    } while (FindNextFileW(listing, &entry));
    const int error = error_unless(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(listing);
    return error;
}

/// Callers look for the folders of Linux's packages, which Windows does not have.
int os_path_matches(const char *pattern, os_sink *sink, void *context)
{
    (void)pattern, (void)sink, (void)context;
    return 0;
}
