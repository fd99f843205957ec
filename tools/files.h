// Reading and finding files. These die where the machine fails, as for lack of memory.
#pragma once

#include "os/file.h"
#include "support.h"

/// False if there is no such file, or it is out of reach.
bool look_at(const char *path, struct file_info *info);
bool file_exists(const char *path);

/// Unlike the library's `file_read`, takes a pipe too. The caller frees the data.
struct text read_file(const char *path, size_t limit);

/// As `read_file`, without a UTF-8 byte-order mark.
struct text read_text_file(const char *path, size_t limit);

/// Also of a file that is not there yet.
bool is_same_file(const char *left, const char *right);

/// `name` as seen from the folder of the file `anchor`. The caller frees it.
char *path_beside(const char *anchor, const char *name);

/// A private folder, made at the first call and removed when the command ends.
const char *scratch_folder(void);
