#include "platforms/hsa/elf_file.h"

#include <elf.h>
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

// Structures are copied out, since neither `data` nor the offsets in it need be aligned.
struct reader {
    const uint8_t *data;
    size_t size;
    Elf64_Ehdr header;
    uint64_t image_bytes; // The end of the last loaded segment.
};

static bool fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static bool starts_with(const struct reader *reader, const char *magic)
{
    return reader->size >= strlen(magic) && memcmp(reader->data, magic, strlen(magic)) == 0;
}

static anydsl_status_t read_header(struct reader *reader, struct elf_file *file)
{
    if (starts_with(reader, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(reader, "CCOB"))
        return refuse("is an offload bundle; unpack it with clang-offload-bundler, or compile with "
                      "--no-gpu-bundle-output");
    if (!starts_with(reader, ELFMAG))
        return refuse("is no AMD GPU code object: it is not an ELF file");
    if (reader->size < sizeof reader->header)
        return refuse("is truncated in its ELF header");

    memcpy(&reader->header, reader->data, sizeof reader->header);
    const Elf64_Ehdr *header = &reader->header;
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

    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr) ||
        header->e_shstrndx >= header->e_shnum)
        return refuse("has a damaged ELF header");
    if (!fits(header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), reader->size) ||
        !fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), reader->size))
        return refuse("is truncated: its ELF tables end beyond its %zu bytes", reader->size);
    return ANYDSL_OK;
}

static anydsl_status_t check_segments(struct reader *reader)
{
    for (size_t i = 0; i < reader->header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, reader->data + reader->header.e_phoff + i * sizeof segment,
               sizeof segment);
        if (!fits(segment.p_offset, segment.p_filesz, reader->size))
            return refuse("is truncated in segment %zu", i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_filesz > segment.p_memsz || segment.p_vaddr < reader->image_bytes ||
            !fits(segment.p_vaddr, segment.p_memsz, MAX_IMAGE_BYTES))
            return refuse("is damaged in segment %zu", i);
        reader->image_bytes = segment.p_vaddr + segment.p_memsz;
    }
    return reader->image_bytes > 0 ? ANYDSL_OK : refuse("has nothing to load");
}

// One that does not exist reads as empty.
static Elf64_Shdr section_at(const struct reader *reader, size_t index)
{
    Elf64_Shdr section = {0};
    if (index < reader->header.e_shnum)
        memcpy(&section, reader->data + reader->header.e_shoff + index * sizeof section,
               sizeof section);
    return section;
}

static bool is_string(const struct reader *reader, size_t table_index, uint64_t offset)
{
    Elf64_Shdr table = section_at(reader, table_index);
    return table.sh_type == SHT_STRTAB && offset < table.sh_size &&
           reader->data[table.sh_offset + table.sh_size - 1] == '\0';
}

static bool is_table_of(const Elf64_Shdr *section, size_t entry_size)
{
    return section->sh_entsize == entry_size && section->sh_size % entry_size == 0;
}

static bool symbols_are_sound(const struct reader *reader, const Elf64_Shdr *table)
{
    if (!is_table_of(table, sizeof(Elf64_Sym)))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, reader->data + table->sh_offset + at, sizeof symbol);
        if (!is_string(reader, table->sh_link, symbol.st_name))
            return false;
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE)
            continue;
        Elf64_Shdr home = section_at(reader, symbol.st_shndx);
        if (home.sh_type == SHT_NULL || (symbol.st_size > 0 && !fits(symbol.st_value - home.sh_addr,
                                                                     symbol.st_size, home.sh_size)))
            return false;
    }
    return true;
}

static bool relocations_are_sound(const struct reader *reader, const Elf64_Shdr *table)
{
    Elf64_Shdr symbols = section_at(reader, table->sh_link);
    if (!is_table_of(table, sizeof(Elf64_Rela)) || table->sh_info >= reader->header.e_shnum ||
        (symbols.sh_type != SHT_DYNSYM && symbols.sh_type != SHT_SYMTAB))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof(Elf64_Rela)) {
        Elf64_Rela relocation;
        memcpy(&relocation, reader->data + table->sh_offset + at, sizeof relocation);
        if (ELF64_R_SYM(relocation.r_info) >= symbols.sh_size / sizeof(Elf64_Sym) ||
            ((table->sh_flags & SHF_ALLOC) &&
             !fits(relocation.r_offset, sizeof(uint32_t), reader->image_bytes)))
            return false;
    }
    return true;
}

static uint64_t padded(uint32_t size)
{
    return ((uint64_t)size + NOTE_ALIGNMENT - 1) / NOTE_ALIGNMENT * NOTE_ALIGNMENT;
}

static bool read_notes(const struct reader *reader, const Elf64_Shdr *section,
                       struct elf_file *file)
{
    static const char owner[] = "AMDGPU";
    const uint8_t *notes = reader->data + section->sh_offset;
    for (uint64_t at = 0; at < section->sh_size;) {
        Elf64_Nhdr note;
        if (!fits(at, sizeof note, section->sh_size))
            return false;
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note;
        uint64_t contents = name + padded(note.n_namesz);
        if (!fits(contents, note.n_descsz, section->sh_size))
            return false;
        if (note.n_type == NOTE_AMDGPU_METADATA && note.n_namesz == sizeof owner &&
            memcmp(notes + name, owner, sizeof owner) == 0 && !file->metadata) {
            file->metadata = notes + contents;
            file->metadata_size = note.n_descsz;
        }
        at = contents + padded(note.n_descsz);
    }
    return true;
}

static bool read_section(const struct reader *reader, const Elf64_Shdr *section,
                         struct elf_file *file)
{
    if (!is_string(reader, reader->header.e_shstrndx, section->sh_name) ||
        ((section->sh_flags & SHF_ALLOC) &&
         !fits(section->sh_addr, section->sh_size, reader->image_bytes)))
        return false;
    switch (section->sh_type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
        return symbols_are_sound(reader, section);
    case SHT_RELA:
        return relocations_are_sound(reader, section);
    case SHT_NOTE:
        return read_notes(reader, section, file);
    default:
        return true;
    }
}

anydsl_status_t elf_file_read(const void *data, size_t size, struct elf_file *file)
{
    struct reader reader = {.data = data, .size = size};
    *file = (struct elf_file){0};
    TRY(read_header(&reader, file));
    TRY(check_segments(&reader));
    // Sections refer to each other, so all extents are checked before any contents.
    for (size_t i = 0; i < reader.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&reader, i);
        if (section.sh_type != SHT_NOBITS && !fits(section.sh_offset, section.sh_size, size))
            return refuse("is truncated in section %zu", i);
    }
    for (size_t i = 0; i < reader.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&reader, i);
        if (!read_section(&reader, &section, file))
            return refuse("is damaged in section %zu", i);
    }
    return file->metadata ? ANYDSL_OK : refuse("has no AMDGPU metadata note");
}
