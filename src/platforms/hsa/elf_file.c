#include "platforms/hsa/elf_file.h"

#include "formats/elf.h"

#include <string.h>

enum {
    OSABI_AMDGPU_HSA = 64,
    NOTE_AMDGPU_METADATA = 32,
    FIRST_VERSION = 2, // What an ABI version of 0 stands for.
    OLDEST_SUPPORTED_VERSION = 4,
    NOTE_ALIGNMENT = 4,
};

// Far beyond the variables of any real module, and far from overflow.
#define MAX_IMAGE_BYTES (UINT64_C(1) << 40)

#define refuse(...) fail(ANYDSL_INVALID_ARTIFACT, __VA_ARGS__)

struct reader {
    struct elf_image elf;
    uint64_t image_bytes; // The end of the last loaded segment.
};

static anydsl_status_t read_header(const struct elf_image *elf, struct elf_file *file)
{
    if (elf_starts_with(elf, "__CLANG_OFFLOAD_BUNDLE__") || elf_starts_with(elf, "CCOB"))
        return refuse("is an offload bundle; unpack it with clang-offload-bundler, or compile with "
                      "--no-gpu-bundle-output");
    if (!elf_starts_with(elf, ELFMAG))
        return refuse("is no AMD GPU code object: it is not an ELF file");
    if (elf->size < sizeof elf->header)
        return refuse("is truncated in its ELF header");

    const elf_header *header = &elf->header;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_AMDGPU)
        return refuse("is no AMD GPU code object: it is for ELF machine %u", header->e_machine);
    if (header->e_ident[EI_OSABI] != OSABI_AMDGPU_HSA)
        return refuse("is not for HSA; compile it for amdgcn-amd-amdhsa");
    if (header->e_type != ET_DYN)
        return refuse("is not linked; link it with ld.lld -shared");
    file->version = FIRST_VERSION + header->e_ident[EI_ABIVERSION];
    if (file->version < OLDEST_SUPPORTED_VERSION)
        return refuse("has code object version %u; the oldest supported is %d", file->version,
                      OLDEST_SUPPORTED_VERSION);

    if (header->e_phentsize != sizeof(elf_segment) || header->e_shentsize != sizeof(elf_section) ||
        header->e_shstrndx >= header->e_shnum)
        return refuse("has a damaged ELF header");
    if (!elf_has_tables(elf) || !elf_has_segments(elf))
        return refuse("is truncated: its ELF tables or segments end beyond its %zu bytes",
                      elf->size);
    return ANYDSL_OK;
}

static anydsl_status_t check_segments(struct reader *reader)
{
    for (size_t i = 0; i < reader->elf.header.e_phnum; i++) {
        const elf_segment segment = elf_segment_at(&reader->elf, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_filesz > segment.p_memsz || segment.p_vaddr < reader->image_bytes ||
            !elf_fits(segment.p_vaddr, segment.p_memsz, MAX_IMAGE_BYTES))
            return refuse("is damaged in segment %zu", i);
        reader->image_bytes = segment.p_vaddr + segment.p_memsz;
    }
    return reader->image_bytes > 0 ? ANYDSL_OK : refuse("has nothing to load");
}

static bool is_table_of(const elf_section *section, size_t entry_size)
{
    return section->sh_entsize == entry_size && section->sh_size % entry_size == 0;
}

static bool symbols_are_valid(const struct reader *reader, const elf_section *table)
{
    if (!is_table_of(table, sizeof(elf_symbol)))
        return false;
    for (size_t i = 0; i < table->sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(&reader->elf, table, i);
        if (!elf_string(&reader->elf, table->sh_link, symbol.st_name))
            return false;
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE)
            continue;
        elf_section section = elf_section_at(&reader->elf, symbol.st_shndx);
        if (section.sh_type == SHT_NULL ||
            (symbol.st_size > 0 &&
             !elf_fits(symbol.st_value - section.sh_addr, symbol.st_size, section.sh_size)))
            return false;
    }
    return true;
}

static bool relocations_are_valid(const struct reader *reader, const elf_section *table)
{
    elf_section symbols = elf_section_at(&reader->elf, table->sh_link);
    if (!is_table_of(table, sizeof(elf_relocation)) ||
        table->sh_info >= reader->elf.header.e_shnum ||
        (symbols.sh_type != SHT_DYNSYM && symbols.sh_type != SHT_SYMTAB))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof(elf_relocation)) {
        elf_relocation relocation;
        memcpy(&relocation, reader->elf.data + table->sh_offset + at, sizeof relocation);
        if (relocation.r_sym >= symbols.sh_size / sizeof(elf_symbol) ||
            ((table->sh_flags & SHF_ALLOC) &&
             !elf_fits(relocation.r_offset, sizeof(uint32_t), reader->image_bytes)))
            return false;
    }
    return true;
}

static bool read_notes(const struct reader *reader, const elf_section *section,
                       struct elf_file *file)
{
    static const char owner[] = "AMDGPU";
    const uint8_t *notes = (const uint8_t *)reader->elf.data + section->sh_offset;
    for (uint64_t at = 0; at < section->sh_size;) {
        elf_note note;
        if (!elf_fits(at, sizeof note, section->sh_size))
            return false;
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note;
        uint64_t contents = name + align_up(note.n_namesz, NOTE_ALIGNMENT);
        if (!elf_fits(contents, note.n_descsz, section->sh_size))
            return false;
        if (note.n_type == NOTE_AMDGPU_METADATA && note.n_namesz == sizeof owner &&
            memcmp(notes + name, owner, sizeof owner) == 0 && !file->metadata) {
            file->metadata = notes + contents;
            file->metadata_size = note.n_descsz;
        }
        at = contents + align_up(note.n_descsz, NOTE_ALIGNMENT);
    }
    return true;
}

static bool read_section(const struct reader *reader, const elf_section *section,
                         struct elf_file *file)
{
    if (!elf_string(&reader->elf, reader->elf.header.e_shstrndx, section->sh_name) ||
        ((section->sh_flags & SHF_ALLOC) &&
         !elf_fits(section->sh_addr, section->sh_size, reader->image_bytes)))
        return false;
    switch (section->sh_type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
        return symbols_are_valid(reader, section);
    case SHT_RELA:
        return relocations_are_valid(reader, section);
    case SHT_NOTE:
        return read_notes(reader, section, file);
    default:
        return true;
    }
}

anydsl_status_t elf_file_read(const void *data, size_t size, struct elf_file *file)
{
    struct reader reader = {.elf = elf_open(data, size)};
    *file = (struct elf_file){0};
    TRY(read_header(&reader.elf, file));
    TRY(check_segments(&reader));
    // Sections refer to each other, so all extents are checked before any contents.
    uint64_t bytes = 0;
    for (size_t i = 0; i < reader.elf.header.e_shnum; i++) {
        elf_section section = elf_section_at(&reader.elf, i);
        if (section.sh_type != SHT_NOBITS && !elf_holds(&reader.elf, &section))
            return refuse("is truncated in section %zu", i);
        bytes += section.sh_type != SHT_NOBITS ? section.sh_size : 0;
    }
    // Else the same bytes could be checked once for each of 65,535 sections.
    if (bytes > size)
        return refuse("is damaged: its sections overlap");
    for (size_t i = 0; i < reader.elf.header.e_shnum; i++) {
        elf_section section = elf_section_at(&reader.elf, i);
        if (!read_section(&reader, &section, file))
            return refuse("is damaged in section %zu", i);
    }
    return file->metadata ? ANYDSL_OK : refuse("has no AMDGPU metadata note");
}
