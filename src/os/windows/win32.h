// Between the runtime's paths and error numbers, and those of Windows.
#pragma once

#include "os/libc.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/// The error number for `GetLastError`. Never 0.
int last_error(void);

static inline int error_unless(BOOL succeeded)
{
    return succeeded ? 0 : last_error();
}

/// Text that is not UTF-8 counts as the code page's, as `main` gets its arguments. False if it does
/// not fit.
bool widen(const char *text, wchar_t *wide, size_t capacity);

/// An absolute path that may be longer than MAX_PATH. Sets the last error if it gives false.
bool widen_path(const char *path, wchar_t wide[PATH_MAX]);

/// To UTF-8 with forward slashes. `length` is the result of the call that filled `wide`.
int narrow_path(const wchar_t *wide, DWORD length, char path[PATH_MAX]);

/// An existing file's name in the old 8.3 form, where the volume has those. In lower case, since
/// compilers take ".C" for C++.
int short_path(const char *path, char result[PATH_MAX]);

/// As `CreateFileW`. It also opens folders, and lets others read, write and delete.
HANDLE open_path(const char *path, DWORD access, DWORD disposition, DWORD flags,
                 SECURITY_ATTRIBUTES *security);

/// From Windows' time, in units of 100 ns since 1601.
static inline int64_t calendar_from_windows(int64_t time)
{
    return (int64_t)((uint64_t)(time - INT64_C(116444736000000000)) * 100);
}

/// Rounds up. INFINITE only for NO_DEADLINE.
DWORD milliseconds(uint64_t duration_ns);
