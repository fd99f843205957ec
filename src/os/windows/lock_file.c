// A lock belongs to a handle, so it tells threads apart too. A holder writes a byte before it lets
// go, so a file that is still empty is new or was a dead one's.
#include "os/lock_file.h"

#include "os/clock.h"
#include "os/windows/win32.h"

#define NAP_NS (5 * NS_PER_MS)

static bool await_turn(HANDLE file, uint64_t limit_ns)
{
    for (uint64_t waited_ns = 0; waited_ns < limit_ns; waited_ns += sleep_ns(NAP_NS)) {
        LARGE_INTEGER size;
        if (LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                       &(OVERLAPPED){0}) ||
            GetLastError() != ERROR_LOCK_VIOLATION)
            return !GetFileSizeEx(file, &size) || size.QuadPart == 0;
    }
    return false;
}

void lock_file_take(struct lock_file *lock, const char *path, uint64_t limit_ns)
{
    // It goes with the last handle.
    lock->file = open_path(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS,
                           FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    lock->has_file = lock->file != INVALID_HANDLE_VALUE;
    lock->is_taken = !lock->has_file || await_turn(lock->file, limit_ns);
    if (!lock->is_taken)
        CloseHandle(lock->file);
}

void lock_file_release(struct lock_file *lock)
{
    if (lock->is_taken && lock->has_file) {
        WriteFile(lock->file, "", 1, &(DWORD){0}, NULL);
        CloseHandle(lock->file);
    }
    lock->is_taken = false;
}
