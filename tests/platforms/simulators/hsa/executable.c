// Readers, executables and their symbols.
#include "platforms/simulators/hsa/rocr.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <stdlib.h>
#include <string.h>

enum kind { READER, EXECUTABLE, SYMBOL };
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
    struct code_file file;
    struct sim_block *image;
    uint64_t newest_symbol;
    bool is_frozen;
};

/// A kernel or a variable.
struct symbol {
    const struct executable *executable;
    uint64_t older; // The executable's symbol before it, or 0.
    uint64_t address;
    size_t size;
    struct kernel kernel; // Zeros for a variable.
};

// A handle's remainder is its index. Handles are never used again, but entries are.
static struct {
    enum kind kind;
    uint64_t handle;
    void *object; // NULL in a free entry.
} objects[MAX_OBJECTS];

static void *object_new(enum kind kind, size_t size, uint64_t *handle)
{
    size_t index = 0;
    while (objects[index].object)
        if (++index == MAX_OBJECTS)
            abort();
    *handle = (objects[index].handle / MAX_OBJECTS + 1) * MAX_OBJECTS + index;
    objects[index].kind = kind;
    objects[index].handle = *handle;
    return objects[index].object = sim_allocate(size);
}

static void object_free(uint64_t handle)
{
    free(objects[handle % MAX_OBJECTS].object);
    objects[handle % MAX_OBJECTS].object = NULL;
}

static void *object_from(enum kind kind, uint64_t handle)
{
    const size_t index = handle % MAX_OBJECTS;
    const bool is_alive = objects[index].handle == handle && objects[index].object;
    if (is_alive && objects[index].kind == kind)
        return objects[index].object;
    if (kind == SYMBOL && !is_alive && handle >= MAX_OBJECTS && handle <= objects[index].handle)
        sim_violation("lifetime", "the executable of a symbol has been destroyed");
    else
        sim_violation("handle", "%#lx is no live reader, executable or symbol", handle);
    return NULL;
}

static bool is_intact(const struct reader *reader)
{
    if (XXH3_64bits(reader->data, reader->size) == reader->hash)
        return true;
    sim_violation("lifetime", "the buffer of a code object changes before its reader is destroyed");
    return false;
}

const struct kernel *kernel_from(uint64_t object, const struct agent *gpu)
{
    const struct symbol *symbol = object_from(SYMBOL, object);
    if (!symbol)
        return NULL;
    if (!symbol->kernel.metadata)
        sim_violation("handle", "%#lx is no kernel", object);
    else if (gpu != symbol->executable->gpu)
        sim_violation("agent", "%s was loaded for another GPU", symbol->kernel.metadata->name);
    else
        return &symbol->kernel;
    return NULL;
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
    object_free(handle.handle);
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
    if (executable->file.dispatches > 0)
        return REFUSE("lifetime", "an executable is destroyed before its kernels are done");
    if (executable->reader) {
        executable->reader->executables--;
        sim_block_destroy(executable->image);
    }
    for (uint64_t symbol = executable->newest_symbol, older = 0; symbol; symbol = older) {
        older = ((const struct symbol *)object_from(SYMBOL, symbol))->older;
        object_free(symbol);
    }
    code_file_free(&executable->file);
    object_free(handle.handle);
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
    struct code_object *object = &executable->file.object;
    if (code_object_read("the code object", reader->data, reader->size, object) != ANYDSL_OK)
        return REFUSE("code-object", "%s, which can crash ROCr's loader", error_message());
    if (object->version > NEWEST_VERSION)
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    // These GPUs have xnack off.
    if (strncmp(object->target, gpu->name, strcspn(object->target, ":")) != 0 ||
        strstr(object->target, "xnack+"))
        return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
    executable->file.data = reader->data;
    executable->file.size = reader->size;
    executable->image = code_block_create(gpu, image_size(&executable->file));
    if (!executable->image)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    executable->file.base = executable->image->address;
    image_write(&executable->file, executable->image->bytes);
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

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol)
{
    ENTER_OR_FAIL();
    struct executable *executable = object_from(EXECUTABLE, handle.handle);
    if (!executable || !executable->is_frozen)
        return REFUSE("freeze", "a symbol is looked up before its executable is frozen");
    if (!agent || agent_from(*agent) != executable->gpu || !is_intact(executable->reader))
        return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
    struct symbol found = {.executable = executable};
    found.address = symbol_address(&executable->file, name, &found.size);
    if (!found.address)
        return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
    for (symbol->handle = executable->newest_symbol; symbol->handle;) {
        const struct symbol *known = object_from(SYMBOL, symbol->handle);
        if (known->address == found.address && known->size == found.size)
            return HSA_STATUS_SUCCESS;
        symbol->handle = known->older;
    }

    const char *suffix = strrchr(name, '.');
    if (suffix && strcmp(suffix, ".kd") == 0 &&
        !kernel_prepare(&executable->file, name, &found.kernel))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    found.older = executable->newest_symbol;
    *(struct symbol *)object_new(SYMBOL, sizeof found, &symbol->handle) = found;
    executable->newest_symbol = symbol->handle;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    ENTER_OR_FAIL();
    const struct symbol *found = object_from(SYMBOL, symbol.handle);
    if (!found)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
    const struct kernel *kernel = &found->kernel;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(hsa_symbol_kind_t,
                      kernel->metadata ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return ANSWER(uint64_t, found->executable->file.base + found->address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
        return ANSWER(uint32_t, (uint32_t)found->size);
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
