// Whether the functions of a shared library can affect each other except through their arguments.
#pragma once

#include "formats/elf.h"

/// Appends how they might, as in "uses 'rand', which may keep state", or nothing if they cannot.
void elf_describe_state(const struct elf_image *image, struct text *reason);

/// Whether it imports a name that begins with one of the NULL-terminated `starts`.
bool elf_imports(const struct elf_image *image, const char *const *starts);
