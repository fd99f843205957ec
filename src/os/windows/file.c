#include "os/file.h"

#include "os/clock.h"
#include "os/path.h"
#include "os/temporary.h"
#include "os/windows/owner.h"

#define NAP_NS (10 * NS_PER_MS)
enum { REPLACE_TRIES = 20, MOST_BYTES_AT_ONCE = 1 << 30 };

static int describe(HANDLE file, struct file_info *info)
{
    BY_HANDLE_FILE_INFORMATION plain;
    FILE_BASIC_INFO times;
    if (GetFileType(file) != FILE_TYPE_DISK) {
        *info = (struct file_info){.kind = FILE_OTHER};
        return 0;
    }
    if (!GetFileInformationByHandle(file, &plain) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return last_error();
    *info = (struct file_info){
        .kind = plain.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
        .size = (uint64_t)plain.nFileSizeHigh << 32 | plain.nFileSizeLow,
        .modified_ns = calendar_from_windows(times.LastWriteTime.QuadPart),
        .changed_ns = calendar_from_windows(times.ChangeTime.QuadPart),
        .volume = plain.dwVolumeSerialNumber,
        .number = (uint64_t)plain.nFileIndexHigh << 32 | plain.nFileIndexLow};
    return 0;
}

int os_file_info(const char *path, struct file_info *info)
{
    *info = (struct file_info){0};
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    const int error = describe(file, info);
    if (info->kind == FILE_OTHER && strcasecmp(path, "nul") == 0)
        info->kind = FILE_NULL_DEVICE;
    CloseHandle(file);
    return error;
}

int os_file_access(const char *path, unsigned uses)
{
    const DWORD access = FILE_READ_ATTRIBUTES | (uses & FILE_READABLE ? FILE_READ_DATA : 0) |
                         (uses & FILE_WRITABLE ? FILE_WRITE_DATA : 0) |
                         (uses & FILE_RUNNABLE ? FILE_EXECUTE : 0);
    HANDLE file = open_path(path, access, OPEN_EXISTING, 0, NULL);
    return error_unless(file != INVALID_HANDLE_VALUE && CloseHandle(file));
}

static int read_all(HANDLE file, enum file_owner owner, size_t limit, os_sink *sink, void *context)
{
    struct file_info info = {0};
    int error = describe(file, &info);
    if (error == 0 && info.kind != FILE_REGULAR)
        error = info.kind == FILE_FOLDER ? EISDIR : EINVAL;
    if (error == 0 && owner == FILE_OF_THIS_USER)
        error = check_owner(file, FILE_WRITE_DATA | FILE_APPEND_DATA | GENERIC_WRITE);
    if (error != 0)
        return error;
    for (size_t total = 0; total <= limit && info.size <= limit;) {
        char piece[16384];
        DWORD size = 0;
        if (!ReadFile(file, piece, sizeof piece, &size, NULL))
            return last_error();
        if (size == 0)
            return 0;
        sink(context, piece, size);
        total += size;
    }
    return EFBIG;
}

int os_file_read(const char *path, enum file_owner owner, size_t limit, os_sink *sink,
                 void *context)
{
    HANDLE file = open_path(path, GENERIC_READ, OPEN_EXISTING,
                            owner == FILE_OF_THIS_USER ? FILE_FLAG_OPEN_REPARSE_POINT : 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    const int error = read_all(file, owner, limit, sink, context);
    CloseHandle(file);
    return error;
}

static int write_all(HANDLE file, const char *data, size_t size)
{
    for (DWORD written = 0; size > 0; data += written, size -= written)
        if (!WriteFile(file, data, size < MOST_BYTES_AT_ONCE ? (DWORD)size : MOST_BYTES_AT_ONCE,
                       &written, NULL))
            return last_error();
    return 0;
}

/// Takes the result of a failed `open_path` too.
static int write_and_close(HANDLE file, const void *data, size_t size, bool sync)
{
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    int error = write_all(file, data, size);
    if (error == 0 && sync)
        error = error_unless(FlushFileBuffers(file));
    CloseHandle(file);
    return error;
}

int os_file_write(const char *path, const void *data, size_t size)
{
    return write_and_close(open_path(path, GENERIC_WRITE, CREATE_ALWAYS, 0, NULL), data, size,
                           false);
}

static int move(const char *from, const char *to)
{
    wchar_t wide_from[PATH_MAX];
    wchar_t wide_to[PATH_MAX];
    return error_unless(widen_path(from, wide_from) && widen_path(to, wide_to) &&
                        MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
}

/// A file that is open or loaded cannot be replaced, but it can be renamed.
static int move_over_open_file(const char *from, const char *to)
{
    char *aside = temporary_name(to);
    int error = aside ? move(to, aside) : ENOMEM;
    if (error == 0 && (error = move(from, to)) != 0)
        move(aside, to);
    else if (error == 0)
        remove(aside); // Or a later process does, if it is a DLL in use.
    free(aside);
    return error;
}

int os_file_replace(const char *path, const void *data, size_t size, enum file_worth worth)
{
    char real[PATH_MAX];
    struct file_info info;
    os_file_info(path, &info);
    if (info.kind == FILE_FOLDER)
        return EISDIR;
    if (worth == FILE_PRECIOUS && info.kind != FILE_MISSING && info.kind != FILE_REGULAR)
        return write_and_close(open_path(path, GENERIC_WRITE, OPEN_EXISTING, 0, NULL), data, size,
                               false);
    if (worth == FILE_PRECIOUS && os_path_real(path, real) == 0)
        path = real;
    SECURITY_ATTRIBUTES *security = NULL;
    if (worth == FILE_DISPOSABLE && !(security = private_security()))
        return last_error();
    char *temporary = temporary_name(path);
    if (!temporary)
        return ENOMEM;
    int error = write_and_close(open_path(temporary, GENERIC_WRITE, CREATE_NEW, 0, security), data,
                                size, worth == FILE_PRECIOUS);
    // Virus scanners open new files for a moment, in a way that allows neither.
    for (int tries = 1; error == 0 && (error = move(temporary, path)) == EACCES; tries++) {
        error = move_over_open_file(temporary, path);
        if (error == 0 || tries == REPLACE_TRIES) {
            error = error == ENOENT ? EACCES : error;
            break;
        }
        error = 0;
        sleep_ns(NAP_NS);
    }
    if (error != 0)
        remove(temporary);
    free(temporary);
    return error;
}

void os_file_touch(const char *path)
{
    HANDLE file =
        open_path(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

static bool has_lost_name(HANDLE file, const char *path)
{
    struct file_info own = {0};
    struct file_info named;
    // A removed file may keep its name while it is open, but then refuses to be opened.
    const int error = os_file_info(path, &named);
    if (error != 0)
        return error == ENOENT || error == EACCES;
    return describe(file, &own) == 0 && !file_is_same(&own, &named);
}

int os_file_open_locked(const char *path, os_file_t *file)
{
    *file = open_path(path, GENERIC_WRITE, OPEN_ALWAYS, 0, NULL);
    if (*file == INVALID_HANDLE_VALUE)
        return last_error();
    // A lock keeps readers out too, so it is on a byte that no file reaches.
    OVERLAPPED place = {.OffsetHigh = INT32_MAX};
    int error = GetFileType(*file) == FILE_TYPE_DISK ? 0 : EINVAL;
    if (error == 0 &&
        !LockFileEx(*file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) &&
        GetLastError() == ERROR_LOCK_VIOLATION)
        error = EBUSY;
    if (error == 0 && has_lost_name(*file, path))
        error = EBUSY;
    if (error != 0)
        CloseHandle(*file);
    return error;
}

static bool seek(HANDLE file, uint64_t offset)
{
    return SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = (int64_t)offset}, NULL, FILE_BEGIN);
}

int os_file_write_at(os_file_t file, uint64_t offset, const void *data, size_t size)
{
    return seek(file, offset) ? write_all(file, data, size) : last_error();
}

int os_file_truncate(os_file_t file, uint64_t size)
{
    return error_unless(seek(file, size) && SetEndOfFile(file));
}

static bool is_plain(const char *path)
{
    while (*path > ' ' && *path != '\'')
        path++;
    return *path == '\0';
}

int os_file_open_alias(const char *folder, char alias[PATH_MAX], os_file_t *file)
{
    *file = NULL;
    int error = os_path_real(folder, alias);
    if (error == 0 && !is_plain(alias))
        error = short_path(folder, alias);
    return error == 0 && !is_plain(alias) ? EINVAL : error;
}

void os_file_close(os_file_t file)
{
    if (file)
        CloseHandle(file);
}
