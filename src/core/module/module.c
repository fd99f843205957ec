#include "core/module/module.h"

#include "base/diagnostic.h"
#include "base/inputs.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/name_index.h"
#include "core/device/device.h"
#include "core/module/build.h"
#include "os/fork.h"
#include "os/memory.h"
#include "os/path.h"

/// Loaded code, or one function that the program has registered.
struct module {
    struct cache_key key;   // Of its source, or the bytes of its function.
    _Atomic(void *) native; // Set last. NULL after a failed build, which the next launch repeats.
    anydsl_kernel_t function;
    struct source source; // Keeps its text only if a fused kernel may be made of that.
    const char *diagnostic_id;
    struct name_index *kernels;
    struct module *older; // Of the same file.
};

/// A file name on one device, and all that was loaded under it.
struct kernel_file {
    struct work_lock lock;  // Held while it is loaded, and while a kernel is looked up.
    struct module *current; // NULL until a load succeeds.
    uint64_t version;       // The registry's, when `current` took the name.
    struct module *newest;
    struct module *spare;      // Has no key, and is still empty. Or NULL.
    struct name_index *by_key; // The first module of each key.
    UT_hash_handle hh;
    char name[];
};

// Guards the maps of files. Also held for changes under a file's lock, so that a forked child sees
// none half done.
static struct leaf_lock table_lock;

struct kernel_table *kernel_table_create(void)
{
    return os_pages_map(sizeof(struct kernel_table));
}

/// Finds a file and locks it. NULL if it is new, unless `adds` and there is memory.
static struct kernel_file *lock_file(struct kernel_file **files, const char *name, bool adds)
{
    leaf_lock(&table_lock);
    struct kernel_file *file = NULL;
    HASH_FIND_STR(*files, name, file);
    if (!file && adds)
        MAP_ADD_NAMED(*files, file, name);
    leaf_unlock(&table_lock);
    if (file)
        work_lock(&file->lock);
    return file;
}

// ---- Modules. All this runs under the file's lock. ----------------------------------------------

/// Finds the file's module for a key, or adds an empty one. It is added before any code is loaded,
/// since a failure after that could not unload it. A NULL key gives the file's spare one.
static anydsl_status_t find_module(struct kernel_file *file, const void *key, size_t key_size,
                                   struct module **result)
{
    *result = key ? name_index_find(file->by_key, key, key_size) : file->spare;
    if (*result)
        return ANYDSL_OK;
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return fail_memory();
    leaf_lock(&table_lock);
    const anydsl_status_t status =
        key ? name_index_add(&file->by_key, memcpy(&module->key, key, key_size), key_size, module)
            : ANYDSL_OK;
    if (status == ANYDSL_OK) {
        module->older = file->newest;
        *result = file->newest = module;
        file->spare = key ? file->spare : module;
    }
    leaf_unlock(&table_lock);
    if (status != ANYDSL_OK)
        free(module);
    return status;
}

/// Variables must start afresh, and a file that the build read may have changed.
static bool is_reusable(const struct source *source)
{
    return !source->code.has_variables &&
           (!source_needs_compile(source) || inputs_are_current(source->inputs));
}

/// Finds or makes the module of a source. A new one takes over what `source` owns.
static anydsl_status_t load(struct device *device, struct kernel_file *file, struct source *source,
                            struct module **result)
{
    TRY(build_identify(device, source));
    TRY(find_module(file, source->has_key ? &source->key : NULL, sizeof source->key, result));
    if ((*result)->native && is_reusable(&(*result)->source))
        return device_check(device);
    if ((*result)->native)
        TRY(find_module(file, NULL, 0, result));

    struct module *module = *result;
    module->diagnostic_id = source->is_saved ? intern(source->saved.diagnostic_id) : NULL;
    if (source->is_saved && !module->diagnostic_id)
        return fail_memory();
    void *native = NULL;
    TRY(build_load(device, source, &native));
    // The file may change or go, and a fused kernel must be made of what was loaded.
    if (source->is_saved || source->code.format->language == LANGUAGE_NONE) {
        text_free(&source->contents);
        source->code.data = NULL;
    }
    if (module == file->spare)
        file->spare = NULL;
    module->source = *source;
    *source = (struct source){0};
    module->native = native;
    return ANYDSL_OK;
}

static void make_current(struct kernel_file *file, struct module *module, uint64_t version)
{
    leaf_lock(&table_lock);
    file->current = module;
    file->version = version;
    leaf_unlock(&table_lock);
}

/// Reads and loads the file, unless it has a module that is as new as `version`.
static anydsl_status_t update(struct device *device, struct kernel_file *file, uint64_t version)
{
    if (file->current && file->version >= version)
        return ANYDSL_OK;
    struct source source;
    struct module *module = NULL;
    TRY(source_read(device->platform, file->name, &source));
    const anydsl_status_t status = load(device, file, &source, &module);
    if (status == ANYDSL_OK) {
        make_current(file, module, version);
    } else {
        error_set("cannot %s '%s': %s", source.is_saved ? "load" : "build", file->name,
                  error_message());
        diagnostic_tag(status, source.saved.diagnostic_id);
    }
    source_free(&source);
    return status;
}

static anydsl_status_t module_of_function(struct kernel_file *file, anydsl_kernel_t function,
                                          struct module **module)
{
    TRY(find_module(file, &function, sizeof function, module));
    (*module)->function = function;
    return ANYDSL_OK;
}

static anydsl_status_t look_up(struct device *device, struct module *module, const char *name,
                               bool is_from_disk, const struct kernel **result)
{
    const size_t length = strlen(name);
    *result = name_index_find(module->kernels, name, length);
    if (*result)
        return ANYDSL_OK;
    struct kernel_info info = {.kernel = (void *)module->function};
    const struct code *code = &module->source.code;
    anydsl_status_t status =
        module->function ? ANYDSL_OK : device->platform->lookup(module->native, name, &info);
    if (status == ANYDSL_NOT_FOUND)
        error_set("kernel '%s' was not found in '%s': %s", name, code->path, error_message());
    TRY(diagnostic_tag(device_result(device, status), module->diagnostic_id));
    if (info.max_block_items == 0 || info.max_block_items > device->info->max_block_items)
        info.max_block_items = device->info->max_block_items;

    struct kernel *kernel = calloc(1, sizeof *kernel + length + 1);
    if (!kernel)
        return fail_memory();
    memcpy(kernel->name, name, length + 1);
    kernel->info = info;
    kernel->diagnostic_id = module->diagnostic_id;
    kernel->source = code->data ? code : NULL;
    kernel->is_from_disk = is_from_disk;
    for (uint32_t i = 0; i < info.parameter_count; i++)
        kernel->argument_count += info.parameters[i].kind != ANYDSL_PARAMETER_SHARED;
    leaf_lock(&table_lock);
    status = name_index_add(&module->kernels, kernel->name, length, kernel);
    leaf_unlock(&table_lock);
    if (status == ANYDSL_OK)
        *result = kernel;
    else
        free(kernel);
    return status;
}

// ---- What a name means --------------------------------------------------------------------------

/// Leaves `*kernel` NULL unless the program has given the file or the kernel from memory.
static anydsl_status_t find_in_memory(struct device *device, const char *file_name,
                                      const char *name, const struct kernel **kernel)
{
    const anydsl_kernel_t function =
        device->platform->uses_host_memory ? registry_find_kernel(file_name, name) : NULL;
    const uint64_t version = function ? 0 : registry_find_file(file_name, NULL);
    const bool is_registered = function || version != 0;
    struct kernel_file *file = lock_file(&device->kernels->in_memory, file_name, is_registered);
    if (!file)
        return is_registered ? fail_memory() : ANYDSL_OK;
    struct module *module = NULL;
    anydsl_status_t status = function       ? module_of_function(file, function, &module)
                             : version != 0 ? update(device, file, version)
                                            : ANYDSL_OK;
    module = function ? module : file->current;
    if (status == ANYDSL_OK && module)
        status = look_up(device, module, name, false, kernel);
    work_unlock(&file->lock);
    return status;
}

static anydsl_status_t find_on_disk(struct device *device, const char *file_name, const char *name,
                                    const struct kernel **kernel)
{
    struct text path = {0};
    anydsl_status_t status = source_locate(file_name, &path);
    struct kernel_file *file =
        status == ANYDSL_OK ? lock_file(&device->kernels->on_disk, path.data, true) : NULL;
    text_free(&path);
    if (!file)
        return status == ANYDSL_OK ? fail_memory()
                                   : fail(status, "kernel '%s': %s", name, error_message());
    status = update(device, file, 0);
    if (status == ANYDSL_OK && !path_is_absolute(file_name))
        registry_set_last_path(file_name, file->name);
    if (status == ANYDSL_OK)
        status = look_up(device, file->current, name, true, kernel);
    work_unlock(&file->lock);
    return status;
}

static anydsl_status_t resolve(struct device *device, const char *file, const char *name,
                               const struct kernel **kernel)
{
    const struct build_guard guard = build_enter(device->platform);
    *kernel = NULL;
    anydsl_status_t status = find_in_memory(device, file, name, kernel);
    if (status == ANYDSL_OK && !*kernel)
        status = find_on_disk(device, file, name, kernel);
    build_leave(&guard);
    return status;
}

anydsl_status_t kernel_search(struct device *device, const char *file, const char *name,
                              const struct kernel **kernel)
{
    const struct kernel_entry *entry = NULL;
    TRY(entry_search(&device->kernels->names, resolve, device, file, name, &entry));
    *kernel = entry->kernel;
    return ANYDSL_OK;
}

static anydsl_status_t install(struct device *device, const char *name,
                               const struct container *artifact)
{
    struct kernel_file *file = lock_file(&device->kernels->in_memory, name, true);
    if (!file)
        return fail_memory();
    struct source source = {.code.path = file->name, .is_saved = true, .saved = *artifact};
    struct module *module = NULL;
    const anydsl_status_t status = load(device, file, &source, &module);
    if (status == ANYDSL_OK)
        make_current(file, module, registry_override_file(name));
    work_unlock(&file->lock);
    return status;
}

anydsl_status_t module_install(struct device *device, const char *file,
                               const struct container *artifact)
{
    const struct build_guard guard = build_enter(device->platform);
    const anydsl_status_t status = install(device, file, artifact);
    build_leave(&guard);
    return status;
}
