#include "os/windows/win32.h"

#include "os/clock.h"

#include <wchar.h>

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX LONG_PREFIX "UNC"

int last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING:
        return ENOENT;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
    case ERROR_NO_SYSTEM_RESOURCES:
        return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    case ERROR_INVALID_PARAMETER:
    case ERROR_INVALID_FUNCTION:
        return EINVAL;
    default:
        return EIO;
    }
}

bool widen(const char *text, wchar_t *wide, size_t capacity)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, (int)capacity) ||
           (GetLastError() == ERROR_NO_UNICODE_TRANSLATION &&
            MultiByteToWideChar(CP_ACP, 0, text, -1, wide, (int)capacity));
}

bool widen_path(const char *path, wchar_t wide[PATH_MAX])
{
    enum { LONGEST_PLAIN = MAX_PATH - 13, CAPACITY = PATH_MAX - sizeof LONG_SHARE_PREFIX };
    wchar_t given[PATH_MAX];
    const DWORD length =
        widen(path, given, PATH_MAX) ? GetFullPathNameW(given, CAPACITY, wide, NULL) : CAPACITY;
    if (length == 0 || length >= CAPACITY) {
        SetLastError(length == 0 ? ERROR_INVALID_NAME : ERROR_FILENAME_EXCED_RANGE);
        return false;
    }
    if (length > LONGEST_PLAIN && wcsncmp(wide, LONG_PREFIX, wcslen(LONG_PREFIX)) != 0) {
        const bool is_share = wide[0] == '\\';
        const wchar_t *prefix = is_share ? LONG_SHARE_PREFIX : LONG_PREFIX;
        wmemmove(wide + wcslen(prefix), wide + is_share, length + 1);
        wmemcpy(wide, prefix, wcslen(prefix));
    }
    return true;
}

int narrow_path(const wchar_t *wide, DWORD length, char path[PATH_MAX])
{
    if (length == 0 || length >= PATH_MAX)
        return length == 0 ? last_error() : ENAMETOOLONG;
    const bool is_share = wcsncmp(wide, LONG_SHARE_PREFIX, wcslen(LONG_SHARE_PREFIX)) == 0;
    if (wcsncmp(wide, LONG_PREFIX, wcslen(LONG_PREFIX)) == 0)
        wide += wcslen(is_share ? LONG_SHARE_PREFIX : LONG_PREFIX);
    path[0] = '/';
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path + is_share, PATH_MAX - 1, NULL, NULL))
        return ENAMETOOLONG;
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return 0;
}

int short_path(const char *path, char result[PATH_MAX])
{
    wchar_t wide[PATH_MAX];
    const int error = widen_path(path, wide)
                          ? narrow_path(wide, GetShortPathNameW(wide, wide, PATH_MAX), result)
                          : last_error();
    for (char *at = error == 0 ? strchr(result, '~') : NULL; at && *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    return error;
}

HANDLE open_path(const char *path, DWORD access, DWORD disposition, DWORD flags,
                 SECURITY_ATTRIBUTES *security)
{
    wchar_t wide[PATH_MAX];
    return widen_path(path, wide) ? CreateFileW(wide, access, SHARE_ALL, security, disposition,
                                                flags | FILE_FLAG_BACKUP_SEMANTICS, NULL)
                                  : INVALID_HANDLE_VALUE;
}

DWORD milliseconds(uint64_t duration_ns)
{
    if (duration_ns == NO_DEADLINE)
        return INFINITE;
    const uint64_t count = duration_ns / NS_PER_MS + (duration_ns % NS_PER_MS != 0);
    return count < INFINITE ? (DWORD)count : INFINITE - 1;
}
