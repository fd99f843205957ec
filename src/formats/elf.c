#include "formats/elf.h"

#include <inttypes.h>
#include <string.h>

/// Leaves `item` as it is unless the file has it.
static void read_item(const struct elf_image *image, uint64_t table, uint64_t index, void *item,
                      size_t size)
{
    if (elf_fits(table, (index + 1) * size, image->size))
        memcpy(item, image->data + table + index * size, size);
}

struct elf_image elf_open(const void *data, size_t size)
{
    struct elf_image image = {.data = data, .size = size};
    read_item(&image, 0, 0, &image.header, sizeof image.header);
    return image;
}

bool elf_starts_with(const struct elf_image *image, const char *magic)
{
    return image->size >= strlen(magic) && memcmp(image->data, magic, strlen(magic)) == 0;
}

bool elf_has_tables(const struct elf_image *image)
{
    const elf_header *header = &image->header;
    return image->size >= sizeof *header &&
           elf_fits(header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize,
                    image->size) &&
           elf_fits(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize, image->size);
}

bool elf_has_segments(const struct elf_image *image)
{
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        const elf_segment segment = elf_segment_at(image, i);
        if (!elf_fits(segment.p_offset, segment.p_filesz, image->size))
            return false;
    }
    return true;
}

elf_segment elf_segment_at(const struct elf_image *image, size_t index)
{
    elf_segment segment = {0};
    if (index < image->header.e_phnum && image->header.e_phentsize == sizeof segment)
        read_item(image, image->header.e_phoff, index, &segment, sizeof segment);
    return segment;
}

elf_section elf_section_at(const struct elf_image *image, size_t index)
{
    elf_section section = {0};
    if (index < image->header.e_shnum && image->header.e_shentsize == sizeof section)
        read_item(image, image->header.e_shoff, index, &section, sizeof section);
    return section;
}

elf_symbol elf_symbol_at(const struct elf_image *image, const elf_section *table, size_t index)
{
    elf_symbol symbol = {0};
    if (index < table->sh_size / sizeof symbol)
        read_item(image, table->sh_offset, index, &symbol, sizeof symbol);
    return symbol;
}

const char *elf_string(const struct elf_image *image, size_t table, uint64_t offset)
{
    const elf_section strings = elf_section_at(image, table);
    if (strings.sh_type != SHT_STRTAB || offset >= strings.sh_size || !elf_holds(image, &strings))
        return NULL;
    const char *start = image->data + strings.sh_offset;
    return start[strings.sh_size - 1] == '\0' ? start + offset : NULL;
}

elf_section elf_find_symbols(const struct elf_image *image, uint32_t type)
{
    for (size_t i = 0; i < image->header.e_shnum; i++) {
        const elf_section table = elf_section_at(image, i);
        if (table.sh_type == type)
            return elf_holds(image, &table) ? table : (elf_section){0};
    }
    return (elf_section){0};
}

anydsl_status_t elf_list_functions(const struct elf_image *image, uint32_t table_type,
                                   bool (*is_wanted)(const elf_symbol *symbol, const char *name),
                                   struct text *names)
{
    const elf_section table = elf_find_symbols(image, table_type);
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol) && !names->failed; i++) {
        const elf_symbol symbol = elf_symbol_at(image, &table, i);
        const unsigned type = symbol.st_info & STT_MASK;
        const char *name = elf_string(image, table.sh_link, symbol.st_name);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !name || !is_wanted(&symbol, name))
            continue;
        const size_t size = strlen(name) + 1;
        if (names->size + size > ELF_MAX_NAME_BYTES)
            return fail(ANYDSL_INVALID_ARTIFACT,
                        "the names of its kernels exceed the limit of %" PRIu64 " bytes",
                        ELF_MAX_NAME_BYTES);
        text_append(names, name, size);
    }
    return text_status(names);
}

static bool starts_with(const char *name, const char *start)
{
    return name && text_starts_with(name, start);
}

/// Not the loader's tables, which are writable too, nor CUDA's shared memory.
static bool holds_variables(const struct elf_image *image, const elf_section *section)
{
    const char *name = elf_string(image, image->header.e_shstrndx, section->sh_name);
    return (section->sh_flags & SHF_WRITE) && section->sh_size > 0 &&
           (section->sh_type == SHT_PROGBITS || section->sh_type == SHT_NOBITS) &&
           !starts_with(name, ".got") && !starts_with(name, ".data.rel.ro") &&
           !starts_with(name, ".relro_padding") && !starts_with(name, ".nv.shared");
}

/// The compiler's start-up file puts one word into .data and one into .bss of every library. C++
/// adds the addresses that its handlers of exceptions need.
static bool is_only_start_up(const struct elf_image *image, size_t index, uint64_t size)
{
    const elf_section table = elf_find_symbols(image, SHT_SYMTAB);
    bool found = false;
    size_t words = 1;
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(image, &table, i);
        const char *name = elf_string(image, table.sh_link, symbol.st_name);
        if (symbol.st_shndx != index)
            continue;
        if (!found && (starts_with(name, "completed.") || starts_with(name, "__dso_handle")))
            found = true;
        else if (starts_with(name, "DW.ref._"))
            words++;
        else if (symbol.st_size > 0)
            return false;
    }
    return found && size <= words * sizeof(void *);
}

bool elf_may_have_variables(const void *data, size_t size)
{
    const struct elf_image image = elf_open(data, size);
    if (!elf_starts_with(&image, ELFMAG))
        return true;
    size_t sections = 0;
    for (size_t i = 0; i < image.header.e_shnum; i++) {
        const elf_section section = elf_section_at(&image, i);
        if (holds_variables(&image, &section) &&
            (++sections > 2 || !is_only_start_up(&image, i, section.sh_size)))
            return true;
    }
    return image.header.e_shnum == 0;
}
