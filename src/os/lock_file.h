// Letting one thread of one process do a piece of work that all of them need. It only saves time:
// the work must be safe without it, since there are cases in which nobody gets the lock.
#pragma once

#include "os/libc.h"

/// Starts zeroed, and stays in place until it is released.
struct lock_file {
    char path[PATH_MAX];
    bool is_taken, has_file;
    os_file_t file;
    uint32_t process;
    struct lock_file *next;
};

/// Returns with the lock, or once the holder that it found has released it, is stopped, or has
/// taken `limit_ns`. So waiters go on together, and not in turn. That of a dead holder passes to
/// one of them. Children do not inherit it. Where the folder has no locks, it works among threads
/// only.
void lock_file_take(struct lock_file *lock, const char *path, uint64_t limit_ns);

/// Removes the file. Does nothing without the lock.
void lock_file_release(struct lock_file *lock);
