// Copying a shared library that finds its neighbours through $ORIGIN.
#pragma once

#include "formats/elf.h"

/// Appends a copy of the library at `file` that works from any folder. Its segments must lie within
/// it, and a NUL follow it. False if there can be no such copy.
bool elf_copy_library(const struct elf_image *image, const char *file, struct text *copy);
