// Reading a shared library without loading it.
#include "formats/elf.h"
#include "platforms/cpu/cpu.h"

#include <string.h>

anydsl_status_t cpu_check_library(const struct code *code)
{
    const struct elf_image image = elf_open(code->data, code->size);
    if (!elf_starts_with(&image, ELFMAG))
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a shared library");
    return elf_has_tables(&image) && elf_has_segments(&image)
               ? ANYDSL_OK
               : fail(ANYDSL_INVALID_ARTIFACT, "the shared library is truncated");
}

static bool is_kernel(const elf_symbol *symbol, const char *name)
{
    return symbol->st_shndx != SHN_UNDEF && strcmp(name, "_init") != 0 &&
           strcmp(name, "_fini") != 0;
}

anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names)
{
    TRY(cpu_check_library(code));
    const struct elf_image image = elf_open(code->data, code->size);
    return elf_list_functions(&image, SHT_DYNSYM, is_kernel, names);
}
