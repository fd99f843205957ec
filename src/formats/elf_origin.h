// Copying a shared library that finds its neighbours through $ORIGIN.
#pragma once

#include "formats/elf.h"

/// Appends a copy of the library at `file` that works from any folder. Its segments must lie within
/// it, and a NUL follow it. False if there can be no such copy, as for a NULL `file`
/// and a library that uses $ORIGIN; the one appended then works only where its neighbours are
/// loaded.
bool elf_copy_library(const struct elf_image *image, const char *file, struct text *copy);

/// Appends the names of the libraries that it needs, each with its NUL. `file` may be NULL. Tells
/// whether it has folders of its own in which they are sought.
bool elf_list_needed(const struct elf_image *image, const char *file, struct text *names);
