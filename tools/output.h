// Files that the command writes for the user, whole or not at all.
#pragma once

#include "support.h"

/// Dies unless `path` is NULL or could be written, so that long work is not done in vain.
void check_output(const char *path);
/// A plain file keeps its old contents until `close_output`, which also takes any other stream.
FILE *open_output(const char *path);
void close_output(FILE *file, const char *path);

/// Creates a file that `finish_replacement` renames to `path`, with that one's permissions, and
/// that is removed if the command dies before. There is one at a time, and the caller closes it.
/// Each call sets `errno` if it fails.
FILE *open_replacement(const char *path);
bool finish_replacement(void);

/// Writes in place, as will do in the scratch folder.
void write_file(const char *path, const void *data, size_t size);

/// Writes a whole output, in place if it has hard links, which must all get the new contents.
void write_linked_output(const char *path, const void *data, size_t size);
