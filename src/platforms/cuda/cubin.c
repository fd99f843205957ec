// A cubin is an ELF file. NVIDIA does not document what follows, which is what ptxas writes: a
// kernel's symbol has a flag, and its section .nv.info.NAME is a list of attributes.
#include "platforms/cuda/cubin.h"

#include "formats/elf.h"

#include <string.h>

enum {
    SYMBOL_IS_KERNEL = 0x10,
    SYMBOL_OBJECT = 1,
    SYMBOL_CUDA_OBJECT = 13,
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

static bool has_contents(const elf_section *section)
{
    // Of NVIDIA's own section types, those that reserve memory on the GPU have a size and no data.
    return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS &&
           (section->sh_type <= SHT_LOPROC || !(section->sh_flags & SHF_ALLOC));
}

anydsl_status_t cubin_check(const struct code *cubin)
{
    const struct elf_image image = elf_open(cubin->data, cubin->size);
    if (!elf_starts_with(&image, ELFMAG) || image.header.e_ident[EI_CLASS] != ELFCLASS64 ||
        image.header.e_machine != EM_CUDA || image.header.e_shentsize != sizeof(elf_section))
        return fail(ANYDSL_INVALID_ARTIFACT, "'%s' is not a cubin", cubin->path);
    bool whole = elf_has_tables(&image);
    for (size_t i = 0; whole && i < image.header.e_shnum; i++) {
        const elf_section section = elf_section_at(&image, i);
        whole = !has_contents(&section) || elf_holds(&image, &section);
    }
    if (!whole)
        return fail(ANYDSL_INVALID_ARTIFACT, "the cubin '%s' is truncated or damaged", cubin->path);
    return ANYDSL_OK;
}

static bool is_kernel(const elf_symbol *symbol, const char *name)
{
    (void)name;
    return symbol->st_other & SYMBOL_IS_KERNEL;
}

anydsl_status_t cubin_kernels(const struct code *cubin, struct text *names)
{
    const struct elf_image image = elf_open(cubin->data, cubin->size);
    return elf_list_functions(&image, SHT_SYMTAB, is_kernel, names);
}

void cubin_variables(const struct code *cubin, bool with_constants, struct text *names)
{
    const struct elf_image image = elf_open(cubin->data, cubin->size);
    const elf_section table = elf_find_symbols(&image, SHT_SYMTAB);
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(&image, &table, i);
        const unsigned type = symbol.st_info & STT_MASK;
        const char *name = elf_string(&image, table.sh_link, symbol.st_name);
        const char *home = elf_string(&image, image.header.e_shstrndx,
                                      elf_section_at(&image, symbol.st_shndx).sh_name);
        if (name && home && (type == SYMBOL_OBJECT || type == SYMBOL_CUDA_OBJECT) &&
            (text_starts_with(home, ".nv.global") ||
             (with_constants && text_starts_with(home, ".nv.constant"))) &&
            names->size <= ELF_MAX_NAME_BYTES)
            text_append(names, name, strlen(name) + 1);
    }
}

anydsl_status_t cubin_index(const struct code *cubin, struct name_index **index)
{
    static const char prefix[] = ".nv.info.";
    const struct elf_image image = elf_open(cubin->data, cubin->size);
    size_t name_bytes = 0;
    for (size_t i = 0; i < image.header.e_shnum && name_bytes <= ELF_MAX_NAME_BYTES; i++) {
        const elf_section section = elf_section_at(&image, i);
        const char *name = elf_string(&image, image.header.e_shstrndx, section.sh_name);
        if (!name || strncmp(name, prefix, strlen(prefix)) != 0 || !has_contents(&section))
            continue;
        name += strlen(prefix);
        name_bytes += strlen(name);
        const char *header = cubin->data + image.header.e_shoff + i * sizeof section;
        TRY(name_index_add(index, name, strlen(name), header));
    }
    return ANYDSL_OK;
}

static void set_parameter(struct text *parameters, size_t ordinal, uint32_t size)
{
    anydsl_parameter_t parameter = {.kind = ANYDSL_PARAMETER_ANY, .size = 0};
    while (!parameters->failed && parameters->size <= ordinal * sizeof parameter)
        text_append(parameters, &parameter, sizeof parameter);
    parameter.size = size;
    if (!parameters->failed)
        memcpy(parameters->data + ordinal * sizeof parameter, &parameter, sizeof parameter);
}

bool cubin_parameters(const struct code *cubin, const char *header, struct text *parameters)
{
    elf_section section;
    memcpy(&section, header, sizeof section);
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
