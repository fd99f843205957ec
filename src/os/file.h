// Files. ISO C's `remove` deletes one.
#pragma once

#include "os/libc.h"

enum file_kind { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_NULL_DEVICE, FILE_OTHER };

struct file_info {
    enum file_kind kind;
    uint64_t size;
    int64_t modified_ns;     // As `calendar_ns`. Tools can set it back.
    int64_t changed_ns;      // Of the contents or the attributes. Nothing sets it back.
    uint64_t volume, number; // Together they identify the file.
};

/// Follows links. Leaves `info` zeroed if it fails.
int os_file_info(const char *path, struct file_info *info);

static inline bool file_is_same(const struct file_info *a, const struct file_info *b)
{
    return a->kind != FILE_MISSING && a->volume == b->volume && a->number == b->number;
}

enum { FILE_EXISTS = 0, FILE_RUNNABLE = 1, FILE_WRITABLE = 2, FILE_READABLE = 4 };

/// 0 if the file exists, and this user may do with it all that `uses` names.
int os_file_access(const char *path, unsigned uses);

enum file_owner {
    FILE_OF_ANYONE,
    FILE_OF_THIS_USER, // Refuses a link, and with EPERM a file that others own or may write to.
};

/// Reads a regular file, and never blocks on a pipe. Gives EISDIR for a folder, EINVAL for anything
/// else that is not regular, and EFBIG for more than `limit` bytes.
int os_file_read(const char *path, enum file_owner owner, size_t limit, os_sink *sink,
                 void *context);

/// Creates or overwrites a file.
int os_file_write(const char *path, const void *data, size_t size);

enum file_worth {
    FILE_DISPOSABLE, // Private to the user, and may not survive a power cut.
    // As visible as the umask allows, and on disk before it replaces anything. A link is followed,
    // and a pipe or a device is written to.
    FILE_PRECIOUS,
};

/// Writes a file under a longer name and then renames it, so that nobody sees a part of it.
int os_file_replace(const char *path, const void *data, size_t size, enum file_worth worth);

/// Sets the time of modification to `calendar_ns`, which is finer than what a write sets.
void os_file_touch(const char *path);

// ---- Files that stay open -----------------------------------------------------------------------

/// Opens or creates a file for writing, and locks it until it is closed. Gives EBUSY if another
/// process has it so, or has removed it meanwhile. What is not a regular file gives EINVAL, here or
/// when it is truncated.
int os_file_open_locked(const char *path, os_file_t *file);

int os_file_write_at(os_file_t file, uint64_t offset, const void *data, size_t size);
int os_file_truncate(os_file_t file, uint64_t size);

/// Puts `data` into a file in memory, which `path` names until it is closed.
int os_file_open_in_memory(const void *data, size_t size, char path[PATH_MAX], os_file_t *file);

/// Gives a folder another name, without spaces or quotes, until `file` is closed.
int os_file_open_alias(const char *folder, char alias[PATH_MAX], os_file_t *file);

void os_file_close(os_file_t file);
