// Files that the command writes for the user, whole or not at all.
#pragma once

#include "support.h"

/// Dies unless `path` is NULL or could be written, so that long work is not done in vain.
void check_output(const char *path);
/// A plain file keeps its old contents until `close_output`, which also takes any other stream.
FILE *open_output(const char *path);
void close_output(FILE *file, const char *path);

/// Puts a new file in the place of a plain one, in one step. It is never written in place.
void replace_file(const char *path, const void *data, size_t size);

/// Writes in place, as will do in the scratch folder.
void write_file(const char *path, const void *data, size_t size);

/// Writes a whole output, in place if it has hard links, which must all get the new contents.
void write_linked_output(const char *path, const void *data, size_t size);
