// Readers, executables and their symbols.
#include "platforms/simulators/hsa/rocr.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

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
    struct code_file file;
    bool is_frozen, is_destroyed;
};

struct symbol {
    const struct executable *executable;
    struct kernel kernel;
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

const struct kernel *kernel_from(uint64_t object, const struct agent *gpu)
{
    const struct symbol *symbol = object_from(KERNEL, object);
    if (!symbol)
        return NULL;
    if (symbol->executable->is_destroyed)
        sim_violation("lifetime", "the executable of a kernel has been destroyed");
    else if (gpu && gpu != symbol->executable->gpu)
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
    struct code_object *object = &executable->file.object;
    if (code_object_read("the code object", reader->data, reader->size, object) != ANYDSL_OK)
        return REFUSE("code-object", "%s, which can crash ROCr's loader", error_message());
    if (object->version > NEWEST_VERSION)
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    // These GPUs have xnack off.
    if (strncmp(object->target, gpu->name, strcspn(object->target, ":")) != 0 ||
        strstr(object->target, "xnack+"))
        return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
    executable->reader = reader;
    executable->file.data = reader->data;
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
    if (!agent || agent_from(*agent) != executable->gpu || !is_intact(executable->reader) ||
        !kernel_address(&executable->file, name))
        return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;

    struct symbol found = {.executable = executable};
    if (!kernel_prepare(&executable->file, name, &found.kernel))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *(struct symbol *)object_new(KERNEL, sizeof found, &symbol->handle) = found;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    ENTER_OR_FAIL();
    const struct kernel *kernel = kernel_from(symbol.handle, NULL);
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
