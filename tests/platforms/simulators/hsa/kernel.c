// A kernel's sizes come from its descriptor, and its code from the LLVM IR in the section .llvmbc.
#include "platforms/simulators/hsa/kernel.h"

#include "formats/elf.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOL_IS_OBJECT = 1, RELOCATE_TO_SYMBOL = 3, RELOCATE_TO_BASE = 13 };

/// The start of a kernel descriptor.
struct descriptor {
    uint32_t group_bytes, private_bytes, kernarg_bytes;
};

static struct elf_image elf_of(const struct code_file *file)
{
    return elf_open(file->data, file->size);
}

static elf_section section_named(const struct elf_image *elf, const char *name)
{
    for (size_t i = 0; i < elf->header.e_shnum; i++) {
        const elf_section section = elf_section_at(elf, i);
        if (strcmp(elf_string(elf, elf->header.e_shstrndx, section.sh_name), name) == 0)
            return section;
    }
    return (elf_section){0};
}

static bool is_object(const elf_symbol *symbol)
{
    return (symbol->st_info & STT_MASK) == SYMBOL_IS_OBJECT && symbol->st_shndx != SHN_UNDEF;
}

static elf_symbol find_object(const struct elf_image *elf, const char *name)
{
    const elf_section table = elf_find_symbols(elf, SHT_DYNSYM);
    for (size_t i = 0; i < table.sh_size / sizeof(elf_symbol); i++) {
        const elf_symbol symbol = elf_symbol_at(elf, &table, i);
        if (is_object(&symbol) && strcmp(elf_string(elf, table.sh_link, symbol.st_name), name) == 0)
            return symbol;
    }
    return (elf_symbol){0};
}

uint64_t symbol_address(const struct code_file *file, const char *name, size_t *size)
{
    const struct elf_image elf = elf_of(file);
    const elf_symbol symbol = find_object(&elf, name);
    *size = symbol.st_size;
    return symbol.st_value;
}

void code_file_free(struct code_file *file)
{
    code_object_free(&file->object);
    free(file->variables);
}

// ---- The loaded image ---------------------------------------------------------------------------

size_t image_size(const struct code_file *file)
{
    const struct elf_image elf = elf_of(file);
    size_t size = 0;
    for (size_t i = 0; i < elf.header.e_phnum; i++) {
        const elf_segment segment = elf_segment_at(&elf, i);
        if (segment.p_type == PT_LOAD)
            size = segment.p_vaddr + segment.p_memsz;
    }
    return size;
}

void image_write(const struct code_file *file, char *bytes)
{
    const struct elf_image elf = elf_of(file);
    const size_t size = image_size(file);
    memset(bytes, 0, size);
    for (size_t i = 0; i < elf.header.e_phnum; i++) {
        const elf_segment segment = elf_segment_at(&elf, i);
        if (segment.p_type == PT_LOAD)
            memcpy(bytes + segment.p_vaddr, file->data + segment.p_offset, segment.p_filesz);
    }
    const elf_section table = section_named(&elf, ".rela.dyn");
    const elf_section symbols = elf_section_at(&elf, table.sh_link);
    for (size_t at = 0; table.sh_type == SHT_RELA && at < table.sh_size;
         at += sizeof(elf_relocation)) {
        elf_relocation entry;
        memcpy(&entry, file->data + table.sh_offset + at, sizeof entry);
        const uint64_t value = file->base + elf_symbol_at(&elf, &symbols, entry.r_sym).st_value +
                               (uint64_t)entry.r_addend;
        if ((entry.r_type == RELOCATE_TO_SYMBOL || entry.r_type == RELOCATE_TO_BASE) &&
            elf_fits(entry.r_offset, sizeof value, size))
            memcpy(bytes + entry.r_offset, &value, sizeof value);
    }
}

/// Pairs the host module's variables with those in the image. One that the optimizer has split or
/// narrowed stays in the module, where all loads share it.
static void pair_variables(struct code_file *file)
{
    const struct elf_image elf = elf_of(file);
    const elf_section table = elf_find_symbols(&elf, SHT_SYMTAB);
    const size_t count = table.sh_size / sizeof(elf_symbol);
    file->variables = sim_allocate((count + 1) * sizeof *file->variables);
    for (size_t i = 0; i < count; i++) {
        const elf_symbol symbol = elf_symbol_at(&elf, &table, i);
        const char *name = elf_string(&elf, table.sh_link, symbol.st_name);
        void *own = is_object(&symbol) ? sim_module_symbol(file->module, "", name) : NULL;
        const elf_symbol *twin = NULL;
        if (own && dladdr1(own, &(Dl_info){0}, (void **)&twin, RTLD_DL_SYMENT) && twin &&
            twin->st_size == symbol.st_size)
            file->variables[file->variable_count++] =
                (struct sim_variable){(uintptr_t)own, file->base + symbol.st_value, symbol.st_size};
    }
}

// ---- Kernels ------------------------------------------------------------------------------------

// Without the lock, since it may run a compiler.
static bool find_code(struct code_file *file, const char *name, struct sim_kernel *code)
{
    const struct elf_image elf = elf_of(file);
    const elf_section ir = section_named(&elf, ".llvmbc");
    struct sim_module *module = file->module;
    sim_unlock();
    if (!module && ir.sh_type == SHT_PROGBITS)
        module = sim_module_build(SIM_IR_TRANSLATOR, file->data + ir.sh_offset, ir.sh_size);
    bool found = module && sim_module_find(module, name, code);
    sim_lock();
    file->module = module;
    if (module && !file->variables)
        pair_variables(file);
    return found;
}

static struct descriptor read_descriptor(const struct code_file *file, const char *name)
{
    const struct elf_image elf = elf_of(file);
    const elf_symbol symbol = find_object(&elf, name);
    const elf_section home = elf_section_at(&elf, symbol.st_shndx);
    struct descriptor descriptor = {0};
    if (home.sh_type == SHT_PROGBITS && symbol.st_size >= sizeof descriptor)
        memcpy(&descriptor, file->data + home.sh_offset + (symbol.st_value - home.sh_addr),
               sizeof descriptor);
    return descriptor;
}

bool kernel_prepare(struct code_file *file, const char *symbol, struct kernel *kernel)
{
    const struct descriptor descriptor = read_descriptor(file, symbol);
    *kernel = (struct kernel){
        .file = file,
        .version = file->object.version,
        .group_bytes = descriptor.group_bytes,
        .private_bytes = descriptor.private_bytes,
        .kernarg_bytes = descriptor.kernarg_bytes,
    };
    for (uint32_t i = 0; i < file->object.kernel_count; i++) {
        if (strcmp(file->object.kernels[i].symbol, symbol) == 0)
            kernel->metadata = &file->object.kernels[i];
    }
    if (kernel->metadata && find_code(file, kernel->metadata->name, &kernel->code))
        return true;
    sim_violation("unimplemented", "the code object carries no LLVM IR for %s", symbol);
    return false;
}
