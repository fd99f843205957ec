// Temporary files and folders, whose names tell which process made them. A process that first makes
// one in some folder removes those that the user's killed processes have left there.
#pragma once

/// A new name beside `path`, for a file that will replace it. The caller frees it. NULL without
/// memory.
char *temporary_name(const char *path);

/// Creates a private folder in `parent`, or for NULL in $TMPDIR or else /tmp, and gives its path.
/// NULL, with `errno` set, if that fails.
char *temporary_folder(const char *parent);

/// Removes such a folder with all that it holds, and frees `path`. Follows no link.
void temporary_folder_remove(char *path);
