// The parts of 64-bit ELF that this library reads, under the names of the specification. A file
// that needs the system's <elf.h> too includes that afterwards.
#pragma once

#include <stdint.h>

#define ELFMAG "\177ELF"

enum { EI_CLASS = 4, EI_DATA = 5, EI_OSABI = 7, EI_ABIVERSION = 8, EI_NIDENT = 16 };
enum { ELFCLASS64 = 2, ELFDATA2LSB = 1, ET_DYN = 3, EM_CUDA = 190, EM_AMDGPU = 224 };

typedef struct {
    unsigned char e_ident[EI_NIDENT];
    uint16_t e_type, e_machine;
    uint32_t e_version;
    uint64_t e_entry, e_phoff, e_shoff;
    uint32_t e_flags;
    uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} elf_header;

enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_NOTE = 4, PF_R = 4 };

typedef struct {
    uint32_t p_type, p_flags;
    uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} elf_segment;

enum { SHT_NULL, SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA };
enum { SHT_NOTE = 7, SHT_NOBITS = 8, SHT_DYNSYM = 11, SHT_LOPROC = 0x70000000 };
enum { SHF_WRITE = 1, SHF_ALLOC = 2, SHN_UNDEF = 0, SHN_LORESERVE = 0xff00, SHN_ABS = 0xfff1 };

typedef struct {
    uint32_t sh_name, sh_type;
    uint64_t sh_flags, sh_addr, sh_offset, sh_size;
    uint32_t sh_link, sh_info;
    uint64_t sh_addralign, sh_entsize;
} elf_section;

enum { STT_FUNC = 2, STT_GNU_IFUNC = 10, STT_MASK = 15 }; // In `st_info`.
enum { STB_LOCAL = 0, STB_WEAK = 2, STB_GNU_UNIQUE = 10, STB_SHIFT = 4 };

typedef struct {
    uint32_t st_name;
    unsigned char st_info, st_other;
    uint16_t st_shndx;
    uint64_t st_value, st_size;
} elf_symbol;

enum { DT_NULL = 0, DT_NEEDED = 1, DT_STRTAB = 5, DT_RPATH = 15, DT_RUNPATH = 29 };

typedef struct {
    int64_t d_tag;
    uint64_t d_val;
} elf_dynamic;

typedef struct {
    uint64_t r_offset;
    uint32_t r_type, r_sym; // The halves of `r_info`.
    int64_t r_addend;
} elf_relocation;

typedef struct {
    uint32_t n_namesz, n_descsz, n_type;
} elf_note;
