// Temporary files and folders, whose names tell which process made them. A process that first makes
// one in some folder removes those that the user's killed processes have left there.
//
// The `anydsl` command compiles this too, so it needs only libc.
#pragma once

/// A new name beside `path`, for a file that will replace it. The caller frees it. NULL without
/// memory.
char *temporary_name(const char *path);

/// Creates a private folder, whose path the caller frees. NULL, with `errno` set, if that fails.
char *temporary_folder(const char *parent);

/// Removes a file, or a folder with all that it holds. Follows no link.
void temporary_remove(const char *path);
