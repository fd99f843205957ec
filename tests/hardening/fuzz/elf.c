// Shared libraries, cubins and AMD's code objects.
#include "formats/elf.h"
#include "base/numbers.h"
#include "formats/msgpack.h"
#include "hardening/fuzz/library.h"
#include "platforms/cpu/module.h"
#include "platforms/cuda/cubin.h"
#include "platforms/hsa/code_object.h"

#include <elf.h>
#include <string.h>

/// No symbol is listed twice, however the sections overlap.
static void check_names(struct input input, const struct text *names)
{
    HOLDS(count_of_byte(names->data, names->size, '\0') <= input.size / sizeof(Elf32_Sym));
}

void fuzz_library(struct input input)
{
    const struct code code = code_of(input.data, input.size);
    struct text names = {0};
    elf_may_have_variables(code.data, code.size);
    const anydsl_status_t status = cpu_list_kernels(&code, &names);
    HOLDS(status == ANYDSL_OK || status == ANYDSL_INVALID_ARTIFACT);
    check_names(input, &names);
    text_free(&names);
}

#ifdef HAVE_CUDA
void fuzz_cubin(struct input input)
{
    const struct code code = code_of(input.data, input.size);
    if (cubin_check(&code) != ANYDSL_OK)
        return;
    struct text names = {0};
    cubin_kernels(&code, &names);
    check_names(input, &names);
    struct name_index *index = NULL;
    HOLDS(cubin_index(&code, &index) == ANYDSL_OK);
    for (const char *name = NULL; next_name(&names, &name);) {
        struct text parameters = {0};
        const char *header = name_index_find(index, name, strlen(name));
        if (header)
            cubin_parameters(&code, header, &parameters);
        HOLDS(parameters.size % sizeof(anydsl_parameter_t) == 0);
        text_free(&parameters);
    }
    name_index_free(index);
    text_free(&names);
}
#endif

#ifdef HAVE_HSA
/// A launch writes each argument where the metadata says, without another check.
void fuzz_code_object(struct input input)
{
    struct code_object object;
    const anydsl_status_t status = code_object_read("kernel", input.data, input.size, &object);
    HOLDS(status == ANYDSL_OK || status == ANYDSL_INVALID_ARTIFACT);
    if (status != ANYDSL_OK)
        return;
    HOLDS(strncmp(object.target, "gfx", strlen("gfx")) == 0);
    for (uint32_t i = 0; i < object.kernel_count; i++) {
        const struct code_kernel *kernel = &object.kernels[i];
        HOLDS(code_object_find(&object, kernel->name) && kernel->symbol);
        HOLDS(is_power_of_two(kernel->kernarg_alignment));
        for (uint32_t j = 0; j < kernel->argument_count; j++) {
            const struct kernarg *argument = &kernel->arguments[j];
            HOLDS((uint64_t)argument->offset + argument->size <= kernel->kernarg_size);
            HOLDS(is_power_of_two(argument->pointee_alignment));
        }
    }
    code_object_free(&object);
}

/// MessagePack of any length, as the note of the smallest code object.
void fuzz_metadata(struct input input)
{
    const uint8_t *start = (const uint8_t *)input.data;
    struct msgpack reader = {start, start + input.size, false};
    msgpack_skip(&reader);
    HOLDS(reader.next <= reader.end && (reader.failed || reader.next > start));

    enum { OSABI_HSA = 64, ABI_OF_VERSION_4 = 2, METADATA_NOTE = 32 };
    struct frame {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
        Elf64_Shdr strings, notes;
        char string[4];
        Elf64_Nhdr note;
        char owner[8];
    };
    const struct frame frame = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                               EV_CURRENT, OSABI_HSA, ABI_OF_VERSION_4},
                   .e_type = ET_DYN,
                   .e_machine = EM_AMDGPU,
                   .e_phoff = offsetof(struct frame, segment),
                   .e_shoff = offsetof(struct frame, strings),
                   .e_phentsize = sizeof frame.segment,
                   .e_phnum = 1,
                   .e_shentsize = sizeof frame.notes,
                   .e_shnum = 2},
        .segment = {.p_type = PT_LOAD, .p_memsz = 1},
        .strings = {.sh_type = SHT_STRTAB,
                    .sh_offset = offsetof(struct frame, string),
                    .sh_size = sizeof frame.string},
        .notes = {.sh_type = SHT_NOTE,
                  .sh_offset = offsetof(struct frame, note),
                  .sh_size = sizeof frame - offsetof(struct frame, note) + input.size},
        .note = {sizeof "AMDGPU", (uint32_t)input.size, METADATA_NOTE},
        .owner = "AMDGPU",
    };
    struct text file = {0};
    text_append(&file, &frame, sizeof frame);
    text_append(&file, input.data, input.size);
    run_target(&(struct target){.run = fuzz_code_object}, file.data, file.size);
    text_free(&file);
}
#endif
