// A kernel's sizes come from its descriptor, and its code from the LLVM IR in the section .llvmbc.
#include "platforms/simulators/hsa/kernel.h"

#include <elf.h>
#include <string.h>

/// The start of a kernel descriptor.
struct descriptor {
    uint32_t group_bytes, private_bytes, kernarg_bytes;
};

static Elf64_Shdr section_at(const char *data, size_t index)
{
    Elf64_Ehdr header;
    Elf64_Shdr section = {0};
    memcpy(&header, data, sizeof header);
    if (index == SHN_XINDEX)
        index = header.e_shstrndx;
    if (index < header.e_shnum)
        memcpy(&section, data + header.e_shoff + index * sizeof section, sizeof section);
    return section;
}

static Elf64_Shdr section_named(const char *data, const char *name)
{
    const char *names = data + section_at(data, SHN_XINDEX).sh_offset;
    size_t index = 1;
    while (section_at(data, index).sh_type != SHT_NULL &&
           strcmp(names + section_at(data, index).sh_name, name) != 0)
        index++;
    return section_at(data, index);
}

static uint64_t find_descriptor(const char *data, const char *name, struct descriptor *descriptor)
{
    Elf64_Shdr table = section_named(data, ".dynsym");
    const char *names = data + section_at(data, table.sh_link).sh_offset;
    for (size_t at = 0; table.sh_type == SHT_DYNSYM && at < table.sh_size;
         at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, data + table.sh_offset + at, sizeof symbol);
        Elf64_Shdr home = section_at(data, symbol.st_shndx);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size >= sizeof *descriptor &&
            home.sh_type == SHT_PROGBITS && strcmp(names + symbol.st_name, name) == 0) {
            memcpy(descriptor, data + home.sh_offset + (symbol.st_value - home.sh_addr),
                   sizeof *descriptor);
            return symbol.st_value;
        }
    }
    return 0;
}

uint64_t kernel_address(const struct code_file *file, const char *symbol)
{
    return find_descriptor(file->data, symbol, &(struct descriptor){0});
}

// Without the lock, since it may run a compiler.
static bool find_code(struct code_file *file, const char *name, struct sim_kernel *code)
{
    Elf64_Shdr ir = section_named(file->data, ".llvmbc");
    struct sim_module *module = file->module;
    sim_unlock();
    if (!module && ir.sh_type == SHT_PROGBITS)
        module = sim_module_build(SIM_IR_TRANSLATOR, file->data + ir.sh_offset, ir.sh_size);
    bool found = module && sim_module_find(module, name, code);
    sim_lock();
    file->module = module;
    return found;
}

bool kernel_prepare(struct code_file *file, const char *symbol, struct kernel *kernel)
{
    struct descriptor descriptor = {0};
    find_descriptor(file->data, symbol, &descriptor);
    *kernel = (struct kernel){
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
