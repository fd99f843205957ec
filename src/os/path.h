// Paths and folders.
#pragma once

#include "os/libc.h"

static inline bool path_is_absolute(const char *path)
{
    return path[0] == '/';
}

/// The absolute path of a file that exists, without links, "." or "..".
int os_path_real(const char *path, char real[PATH_MAX]);

int os_current_folder(char folder[PATH_MAX]);
int os_executable_path(char path[PATH_MAX]);

/// Creates a folder and those above it, private to the user, unless they exist.
int os_folder_create(const char *path);

/// Lists the names in a folder, in no order and without "." and "..". The sink may remove them.
int os_folder_list(const char *path, os_sink *sink, void *context);

/// Lists the paths that match a pattern with `*`, sorted. Fails only with ENOMEM.
int os_path_matches(const char *pattern, os_sink *sink, void *context);
