// A cubin is an ELF file. NVIDIA does not document what follows, which is what ptxas writes: a
// kernel's symbol has a flag, and its section .nv.info.NAME is a list of attributes.
#include "platforms/cuda/image.h"

#include <elf.h>
#include <string.h>

enum {
    SYMBOL_IS_KERNEL = 0x10,
    ATTRIBUTE_HAS_PAYLOAD = 4, // A format. The others keep their value in place of its size.
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_PARAMETER_BYTES = 0x19,
    PARAMETER_SIZE_SHIFT = 18,
    MAX_PARAMETERS = 4096,
};

struct attribute {
    uint8_t format, kind;
    uint16_t value;
};

struct parameter_attribute {
    uint32_t unused;
    uint16_t ordinal, offset;
    uint32_t flags_and_size;
};

static Elf64_Ehdr file_header(const struct code *cubin)
{
    Elf64_Ehdr header = {0};
    if (code_holds(cubin, 0, sizeof header))
        memcpy(&header, cubin->data, sizeof header);
    return header;
}

/// An empty section if there is none with that index.
static Elf64_Shdr section_at(const struct code *cubin, size_t index)
{
    Elf64_Ehdr header = file_header(cubin);
    Elf64_Shdr section = {0};
    if (index < header.e_shnum)
        memcpy(&section, cubin->data + header.e_shoff + index * sizeof section, sizeof section);
    return section;
}

/// The NUL after the file's data ends a string that its table does not.
static const char *string_at(const struct code *cubin, size_t table_index, size_t offset)
{
    Elf64_Shdr table = section_at(cubin, table_index);
    bool valid = table.sh_type == SHT_STRTAB && offset < table.sh_size;
    return valid ? cubin->data + table.sh_offset + offset : "";
}

static bool has_contents(const Elf64_Shdr *section)
{
    // Of NVIDIA's own section types, those that reserve memory on the GPU have a size and no data.
    return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS &&
           (section->sh_type <= SHT_LOPROC || !(section->sh_flags & SHF_ALLOC));
}

anydsl_status_t cubin_check(const struct code *cubin)
{
    Elf64_Ehdr header = file_header(cubin);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != EM_CUDA || header.e_shentsize != sizeof(Elf64_Shdr))
        return fail(ANYDSL_INVALID_ARTIFACT, "'%s' is not a cubin", cubin->path);
    bool whole = code_holds(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)) &&
                 code_holds(cubin, header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize);
    for (size_t i = 0; whole && i < header.e_shnum; i++) {
        Elf64_Shdr section = section_at(cubin, i);
        whole = !has_contents(&section) || code_holds(cubin, section.sh_offset, section.sh_size);
    }
    if (!whole)
        return fail(ANYDSL_INVALID_ARTIFACT, "the cubin '%s' is truncated or damaged", cubin->path);
    return ANYDSL_OK;
}

void cubin_kernels(const struct code *cubin, struct text *names)
{
    for (size_t i = 0; i < file_header(cubin).e_shnum; i++) {
        Elf64_Shdr table = section_at(cubin, i);
        size_t count = table.sh_type == SHT_SYMTAB ? table.sh_size / sizeof(Elf64_Sym) : 0;
        for (size_t j = 0; j < count; j++) {
            Elf64_Sym symbol;
            memcpy(&symbol, cubin->data + table.sh_offset + j * sizeof symbol, sizeof symbol);
            const char *name = string_at(cubin, table.sh_link, symbol.st_name);
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & SYMBOL_IS_KERNEL))
                text_append(names, name, strlen(name) + 1);
        }
    }
}

static bool find_attributes(const struct code *cubin, const char *kernel, Elf64_Shdr *section)
{
    static const char prefix[] = ".nv.info.";
    Elf64_Ehdr header = file_header(cubin);
    for (size_t i = 0; i < header.e_shnum; i++) {
        *section = section_at(cubin, i);
        const char *name = string_at(cubin, header.e_shstrndx, section->sh_name);
        if (strncmp(name, prefix, strlen(prefix)) == 0 &&
            strcmp(name + strlen(prefix), kernel) == 0)
            return has_contents(section);
    }
    return false;
}

static void set_parameter(struct text *parameters, size_t ordinal, uint32_t size)
{
    struct parameter parameter = {PARAMETER_ANY, 0};
    while (!parameters->failed && parameters->size <= ordinal * sizeof parameter)
        text_append(parameters, &parameter, sizeof parameter);
    parameter.size = size;
    if (!parameters->failed)
        memcpy(parameters->data + ordinal * sizeof parameter, &parameter, sizeof parameter);
}

bool cubin_parameters(const struct code *cubin, const char *kernel, struct text *parameters)
{
    Elf64_Shdr section;
    if (!find_attributes(cubin, kernel, &section))
        return false;
    const char *data = cubin->data + section.sh_offset;
    uint32_t declared_bytes = 0;
    uint32_t described_bytes = 0;
    struct attribute attribute;
    for (size_t at = 0; at + sizeof attribute <= section.sh_size;) {
        memcpy(&attribute, data + at, sizeof attribute);
        at += sizeof attribute;
        size_t payload = attribute.format == ATTRIBUTE_HAS_PAYLOAD ? attribute.value : 0;
        if (payload > section.sh_size - at)
            return false;
        struct parameter_attribute parameter;
        if (attribute.kind == ATTRIBUTE_PARAMETER && payload == sizeof parameter) {
            memcpy(&parameter, data + at, sizeof parameter);
            uint32_t size = parameter.flags_and_size >> PARAMETER_SIZE_SHIFT;
            if (parameter.ordinal >= MAX_PARAMETERS)
                return false;
            set_parameter(parameters, parameter.ordinal, size);
            if (parameter.offset + size > described_bytes)
                described_bytes = parameter.offset + size;
        }
        if (attribute.kind == ATTRIBUTE_PARAMETER_BYTES)
            declared_bytes = attribute.value;
        at += payload;
    }
    // They differ where parameters are described in some other way, as are those over 4 KiB.
    return described_bytes == declared_bytes;
}
