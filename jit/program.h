// Loaded programs, which are never unloaded, and their keys.
#pragma once

#include "base/text.h"

/// Loads a copy of the image's library, with variables of its own, and registers its kernel files
/// as `module`.EXTENSION. Sets `key` on success. An import that nothing defines gives
/// `ANYDSL_NOT_FOUND`, and a bad image `ANYDSL_INVALID_ARTIFACT`.
anydsl_status_t program_load(const char *module, const struct text *image, int32_t *key);

/// Lets later programs import from a library.
anydsl_status_t program_link(const char *path);

/// Appends the paths of the libraries that a program must be linked with, each with its NUL: on
/// Windows the runtime and those of `program_link`, and elsewhere none.
void program_list_imports(struct text *paths);

anydsl_status_t program_lookup(int32_t key, const char *name, void **function);
