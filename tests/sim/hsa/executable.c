// Code objects. A kernel's sizes come from its descriptor, as in ROCr, and its code from the LLVM
// IR in the section .llvmbc.
#include "platforms/hsa/code_object.h"
#include "sim/hsa/rocr.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum kind { READER, EXECUTABLE, KERNEL };
enum { MAX_OBJECTS = 1 << 16, NEWEST_VERSION = 5 };

struct reader {
    const char *data; // The user's.
    size_t size;
    uint64_t hash;
    uint32_t executables;
};

struct executable {
    struct reader *reader;
    const struct agent *gpu;
    struct code_object object;
    struct sim_module *module; // NULL without IR, and then no kernel can be looked up.
    bool is_frozen, is_destroyed;
};

/// The start of a kernel descriptor.
struct descriptor {
    uint32_t group_bytes, private_bytes, kernarg_bytes;
};

// By handle, less 1. They are never freed, so that kernels in flight find them.
static struct {
    enum kind kind;
    bool is_alive;
    void *object;
} objects[MAX_OBJECTS];
static size_t object_count;

static void *object_new(enum kind kind, size_t size, uint64_t *handle)
{
    if (object_count == MAX_OBJECTS)
        abort();
    objects[object_count].kind = kind;
    objects[object_count].is_alive = true;
    *handle = ++object_count;
    return objects[*handle - 1].object = sim_allocate(size);
}

static void *object_from(enum kind kind, uint64_t handle)
{
    if (handle - 1 < object_count && objects[handle - 1].kind == kind &&
        objects[handle - 1].is_alive)
        return objects[handle - 1].object;
    sim_violation("handle", "%#lx is no live reader, executable or kernel", handle);
    return NULL;
}

static bool is_intact(const struct reader *reader)
{
    if (XXH3_64bits(reader->data, reader->size) == reader->hash)
        return true;
    sim_violation("lifetime", "the buffer of a code object changes before its reader is destroyed");
    return false;
}

const struct kernel *kernel_from(uint64_t object)
{
    const struct kernel *kernel = object_from(KERNEL, object);
    if (!kernel || !kernel->executable->is_destroyed)
        return kernel;
    sim_violation("lifetime", "the executable of a kernel has been destroyed");
    return NULL;
}

// ---- ELF, already checked by `code_object_read` -------------------------------------------------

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

static bool find_descriptor(const char *data, const char *name, struct descriptor *descriptor)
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
            return true;
        }
    }
    return false;
}

// ---- The interface ------------------------------------------------------------------------------

hsa_status_t hsa_code_object_reader_create_from_memory(const void *data, size_t size,
                                                       hsa_code_object_reader_t *handle)
{
    ENTER_OR_FAIL();
    struct reader *reader = object_new(READER, sizeof *reader, &handle->handle);
    *reader = (struct reader){data, size, XXH3_64bits(data, size), 0};
    census.readers++;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t handle)
{
    ENTER_OR_FAIL();
    const struct reader *reader = object_from(READER, handle.handle);
    if (!reader || !is_intact(reader) || reader->executables > 0)
        return REFUSE("lifetime", "a reader is destroyed before its executable");
    objects[handle.handle - 1].is_alive = false;
    census.readers--;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *handle)
{
    (void)options;
    ENTER_OR_FAIL();
    if (profile != HSA_PROFILE_BASE || rounding == HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT)
        return REFUSE("executable", "the profile is not the agents', or no rounding mode is named");
    object_new(EXECUTABLE, sizeof(struct executable), &handle->handle);
    census.executables++;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle)
{
    ENTER_OR_FAIL();
    struct executable *executable = object_from(EXECUTABLE, handle.handle);
    if (!executable)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (executable->reader)
        executable->reader->executables--;
    executable->is_destroyed = true;
    objects[handle.handle - 1].is_alive = false;
    census.executables--;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t source,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded)
{
    (void)options;
    ENTER_OR_FAIL();
    struct executable *executable = object_from(EXECUTABLE, handle.handle);
    struct reader *reader = object_from(READER, source.handle);
    const struct agent *gpu = agent_from(agent);
    if (!executable || !reader || !gpu || !is_intact(reader))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (executable->is_frozen)
        return REFUSE("freeze", "code is loaded into a frozen executable");
    if (executable->reader || loaded)
        return REFUSE("unimplemented", "a second code object, or its handle");
    struct code_object *object = &executable->object;
    if (code_object_read("the code object", reader->data, reader->size, object) != ANYDSL_OK)
        return REFUSE("code-object", "%s, which can crash ROCr's loader", error_message());
    if (object->version > NEWEST_VERSION)
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    // These GPUs have xnack off.
    if (strncmp(object->target, gpu->name, strcspn(object->target, ":")) != 0 ||
        strstr(object->target, "xnack+"))
        return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
    executable->reader = reader;
    executable->gpu = gpu;
    reader->executables++;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char *options)
{
    (void)options;
    ENTER_OR_FAIL();
    struct executable *executable = object_from(EXECUTABLE, handle.handle);
    if (!executable)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    executable->is_frozen = true;
    return HSA_STATUS_SUCCESS;
}

// Without the lock, since it may run a compiler.
static bool find_code(struct executable *executable, const char *name, struct sim_kernel *code)
{
    const char *data = executable->reader->data;
    Elf64_Shdr ir = section_named(data, ".llvmbc");
    struct sim_module *module = executable->module;
    sim_unlock();
    if (!module && ir.sh_type == SHT_PROGBITS)
        module = sim_module_build(SIM_IR_TRANSLATOR, data + ir.sh_offset, ir.sh_size);
    bool found = module && sim_module_find(module, name, code);
    sim_lock();
    executable->module = module;
    return found;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol)
{
    ENTER_OR_FAIL();
    struct executable *executable = object_from(EXECUTABLE, handle.handle);
    if (!executable || !executable->is_frozen)
        return REFUSE("freeze", "a symbol is looked up before its executable is frozen");
    struct descriptor descriptor;
    if (!agent || agent_from(*agent) != executable->gpu || !is_intact(executable->reader) ||
        !find_descriptor(executable->reader->data, name, &descriptor))
        return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;

    struct kernel kernel = {
        .gpu = executable->gpu,
        .executable = executable,
        .version = executable->object.version,
        .group_bytes = descriptor.group_bytes,
        .private_bytes = descriptor.private_bytes,
        .kernarg_bytes = descriptor.kernarg_bytes,
    };
    for (uint32_t i = 0; i < executable->object.kernel_count; i++) {
        if (strcmp(executable->object.kernels[i].symbol, name) == 0)
            kernel.metadata = &executable->object.kernels[i];
    }
    if (!kernel.metadata || !find_code(executable, kernel.metadata->name, &kernel.code))
        return REFUSE("unimplemented", "the code object carries no LLVM IR for %s", name);
    *(struct kernel *)object_new(KERNEL, sizeof kernel, &symbol->handle) = kernel;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    ENTER_OR_FAIL();
    const struct kernel *kernel = kernel_from(symbol.handle);
    if (!kernel)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(hsa_symbol_kind_t, HSA_SYMBOL_KIND_KERNEL);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
        return ANSWER(uint64_t, symbol.handle);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
        return ANSWER(uint32_t, kernel->group_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
        return ANSWER(uint32_t, kernel->private_bytes);
    default:
        return REFUSE("unimplemented", "symbol attribute %d", attribute);
    }
}
