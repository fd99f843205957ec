// The ELF side of a code object. ROCr's loader trusts the offsets and indices in a file, so they
// are checked here first.
#pragma once

#include "base/error.h"

struct elf_file {
    uint32_t version; // Of the code object format.
    const uint8_t *metadata;
    size_t metadata_size;
};

/// Gives `ANYDSL_INVALID_ARTIFACT` for all but a whole, linked code object of version 4 or later.
/// The message continues a sentence about the file. `file` points into `data`.
anydsl_status_t elf_file_read(const void *data, size_t size, struct elf_file *file);
