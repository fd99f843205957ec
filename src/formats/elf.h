// Reading a 64-bit, little-endian ELF file that may be damaged. Nothing here reads outside it, and
// structures are copied out, since neither the file nor the offsets in it need be aligned.
#pragma once

#include "base/numbers.h"
#include "base/text.h"
#include "formats/elf_types.h"

// Names may share their bytes, so a small file could list more than memory holds.
#define ELF_MAX_NAME_BYTES (256 * MIB)

struct elf_image {
    const char *data;
    size_t size;
    elf_header header; // Zeros if the file is too short for one.
};

/// Whether `size` bytes at `offset` end within `limit`, for any two numbers that a file states.
static inline bool elf_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

struct elf_image elf_open(const void *data, size_t size);

bool elf_starts_with(const struct elf_image *image, const char *magic);

/// Whether the header and its two tables lie within the file.
bool elf_has_tables(const struct elf_image *image);

/// Whether the contents of all segments do.
bool elf_has_segments(const struct elf_image *image);

/// Whether the section's contents do.
static inline bool elf_holds(const struct elf_image *image, const elf_section *section)
{
    return elf_fits(section->sh_offset, section->sh_size, image->size);
}

// Each of these gives zeros for what does not exist or lies outside the file.
elf_segment elf_segment_at(const struct elf_image *image, size_t index);
elf_section elf_section_at(const struct elf_image *image, size_t index);
elf_symbol elf_symbol_at(const struct elf_image *image, const elf_section *table, size_t index);

/// A file has one symbol table of each type. Zeros if that is missing or lies outside the file.
elf_section elf_find_symbols(const struct elf_image *image, uint32_t type);

/// NULL unless section `table` is one of strings, ends in a NUL and has that offset.
const char *elf_string(const struct elf_image *image, size_t table, uint64_t offset);

/// Appends the wanted functions of the symbol table of this type, each with its NUL.
anydsl_status_t elf_list_functions(const struct elf_image *image, uint32_t table_type,
                                   bool (*is_wanted)(const elf_symbol *symbol, const char *name),
                                   struct text *names);

/// Whether the file has writable variables. True where that cannot be told.
bool elf_may_have_variables(const void *data, size_t size);
