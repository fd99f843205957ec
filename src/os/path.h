// Paths and folders.
#pragma once

#include "os/libc.h"

/// The length of its start, as "/" or "C:/". 0 for a relative path.
static inline size_t path_root_length(const char *path);

static inline bool path_is_absolute(const char *path)
{
    return path_root_length(path) > 0;
}

/// NULL for a name without a folder.
static inline char *path_last_separator(const char *path)
{
    char *last = strrchr(path, PATH_SEPARATORS[0]);
    char *other = PATH_SEPARATORS[1] ? strrchr(last ? last : path, PATH_SEPARATORS[1]) : NULL;
    return other ? other : last;
}

/// The absolute path of a file that exists, without links, "." or "..".
int os_path_real(const char *path, char real[PATH_MAX]);

int os_current_folder(char folder[PATH_MAX]);
int os_executable_path(char path[PATH_MAX]);

enum folder_access { FOLDER_PRIVATE = 0700, FOLDER_AS_THE_UMASK_ALLOWS = 0777 };

/// Creates a folder and those above it, unless they exist.
int os_folder_create(const char *path, enum folder_access access);

/// Whether only this user and root can replace the user's files in a folder, given by its real
/// path. False if that cannot be told.
bool os_folder_is_protected(const char *real);

struct volume_info {
    uint64_t size;
    bool is_remote; // It may be another machine's.
};

/// Describes the file system that holds `path`.
int os_volume_info(const char *path, struct volume_info *info);

/// Lists the names in a folder, in no order and without "." and "..". The sink may remove them.
int os_folder_list(const char *path, os_sink *sink, void *context);

/// Lists the paths that match a pattern with `*`, sorted. Fails only with ENOMEM.
int os_path_matches(const char *pattern, os_sink *sink, void *context);
