// Reading a shared library without loading it.
#include "platforms/cpu/cpu.h"

#include <link.h>
#include <string.h>

static bool read_item(const struct code *code, uint64_t table, uint64_t index, void *item,
                      size_t size)
{
    if (!code_holds(code, table, (index + 1) * size))
        return false;
    memcpy(item, code->data + table + index * size, size);
    return true;
}

anydsl_status_t cpu_check_library(const struct code *code)
{
    ElfW(Ehdr) header;
    if (code->size < SELFMAG || memcmp(code->data, ELFMAG, SELFMAG) != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a shared library");
    bool whole = read_item(code, 0, 0, &header, sizeof header) &&
                 code_holds(code, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize);
    ElfW(Phdr) segment;
    for (size_t i = 0; whole && i < header.e_phnum; i++)
        whole = read_item(code, header.e_phoff, i, &segment, sizeof segment) &&
                code_holds(code, segment.p_offset, segment.p_filesz);
    return whole ? ANYDSL_OK : fail(ANYDSL_INVALID_ARTIFACT, "the shared library is truncated");
}

static void list_functions(const struct code *code, const ElfW(Shdr) * symbols,
                           const ElfW(Shdr) * strings, struct text *names)
{
    ElfW(Sym) symbol;
    for (size_t i = 0; i < symbols->sh_size / sizeof symbol &&
                       read_item(code, symbols->sh_offset, i, &symbol, sizeof symbol);
         i++) {
        const unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_name >= strings->sh_size)
            continue;
        // The NUL after the file's data ends a string that its table does not.
        const char *name = code->data + strings->sh_offset + symbol.st_name;
        if (strcmp(name, "_init") != 0 && strcmp(name, "_fini") != 0)
            text_append(names, name, strlen(name) + 1);
    }
}

anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names)
{
    TRY(cpu_check_library(code));
    ElfW(Ehdr) header;
    memcpy(&header, code->data, sizeof header);
    ElfW(Shdr) symbols;
    ElfW(Shdr) strings;
    for (size_t i = 0; i < header.e_shnum; i++)
        if (read_item(code, header.e_shoff, i, &symbols, sizeof symbols) &&
            symbols.sh_type == SHT_DYNSYM &&
            read_item(code, header.e_shoff, symbols.sh_link, &strings, sizeof strings) &&
            code_holds(code, strings.sh_offset, strings.sh_size))
            list_functions(code, &symbols, &strings, names);
    return ANYDSL_OK;
}
