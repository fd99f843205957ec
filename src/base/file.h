// Whole files, paths and scratch folders.
#pragma once

#include "base/text.h"
#include "os/file.h"
#include "os/path.h"

/// Appends a regular file of at most `limit` bytes to `contents`. Never blocks on a pipe.
anydsl_status_t file_read(const char *path, size_t limit, struct text *contents);

/// The status for an error number of os/file.h, with the message "cannot VERB 'PATH': REASON".
anydsl_status_t file_status(int error, const char *verb, const char *path);

/// `os_file_replace`, with a message.
anydsl_status_t file_replace(const char *path, const void *data, size_t size,
                             enum file_worth worth);

/// Creates or overwrites a file.
anydsl_status_t file_write(const char *path, const void *data, size_t size);

/// Writes a path without allocating, so that a search cannot take a lack of memory for a missing
/// file. False if it is too long to name any.
PRINTF_LIKE(2) bool path_format(char path[PATH_MAX], const char *format, ...);

/// What follows the last dot of the last component, or "".
const char *path_extension(const char *path);

/// The folder that holds `path`, for the caller to free. NULL without memory.
char *path_directory(const char *path);

/// Creates a private, empty folder under `$TMPDIR` or /tmp, for `scratch_remove` to take away.
anydsl_status_t scratch_create(char **directory);

/// Removes a scratch folder with all it holds, and frees the string. Takes NULL.
void scratch_remove(char *directory);
