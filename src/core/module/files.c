#include "core/module/files.h"

#include "base/inputs.h"
#include "base/map.h"
#include "base/name_index.h"
#include "core/module/build.h"
#include "os/memory.h"

// A program that takes turns with a few texts under one name need not load them again.
enum { KEPT_MODULES = 4 };

/// A file name on one device. Never freed.
struct kernel_file {
    struct work_lock lock;                // Held while it is loaded.
    struct module *modules[KEPT_MODULES]; // The latest first, which is the one in use.
    uint64_t version;                     // The registry's, when that was last found to be right.
    UT_hash_handle hh;
    char name[];
};

/// A function that the program has registered. Never freed.
struct registered_function {
    struct kernel *kernel;
    anydsl_kernel_t function; // This and the name are its key.
    char name[];
};

struct kernel_table *kernel_table_create(void)
{
    return os_pages_map(sizeof(struct kernel_table));
}

/// NULL if the file is new, unless `adds` and there is memory.
static struct kernel_file *find_file(struct kernel_file **files, const char *name, bool adds)
{
    leaf_lock(&names_lock);
    struct kernel_file *file = NULL;
    HASH_FIND_STR(*files, name, file);
    if (!file && adds)
        MAP_ADD_NAMED(*files, file, name);
    leaf_unlock(&names_lock);
    return file;
}

// ---- Loading, under the file's lock -------------------------------------------------------------

/// Whether loading `source` would give the same as `module` has now.
static bool is_same(const struct module *module, const struct source *source, bool keeps_variables)
{
    const struct source *old = module_source(module);
    return old->has_key && source->has_key && strcmp(old->key.digits, source->key.digits) == 0 &&
           (keeps_variables || !old->code.has_variables) &&
           (!source_needs_compile(old) || inputs_are_current(old->inputs));
}

/// Gives the module for a source, with a reference for the file.
static anydsl_status_t load(struct device *device, const struct kernel_file *file,
                            struct source *source, bool keeps_variables, struct module **module)
{
    const struct build_guard guard = build_enter(device->platform);
    anydsl_status_t status = device_check(device);
    if (status == ANYDSL_OK)
        status = build_identify(device, source);
    *module = NULL;
    for (size_t i = 0; status == ANYDSL_OK && !*module && i < KEPT_MODULES; i++)
        if (file->modules[i] && is_same(file->modules[i], source, keeps_variables && i == 0))
            *module = module_retain(file->modules[i]);
    if (status == ANYDSL_OK && !*module)
        status = module_create(device, source, module);
    build_leave(&guard);
    return status;
}

/// Gives the reference that this displaces, for the caller to release.
static struct module *make_current(struct kernel_file *file, struct module *module,
                                   uint64_t version)
{
    size_t last = 0;
    while (last < KEPT_MODULES - 1 && file->modules[last] != module)
        last++;
    leaf_lock(&names_lock);
    struct module *replaced = file->modules[last];
    memmove(&file->modules[1], &file->modules[0], last * sizeof(void *));
    file->modules[0] = module;
    file->version = version;
    leaf_unlock(&names_lock);
    return replaced;
}

/// Reads and loads the file, unless it has a module that is as new as its registration.
static anydsl_status_t update(struct device *device, struct kernel_file *file,
                              struct registration registration, struct module **replaced)
{
    if (file->modules[0] && file->version >= registration.version)
        return ANYDSL_OK;
    struct source source;
    struct module *module = NULL;
    TRY(source_read(device->platform, file->name, &source));
    source.code.is_by_name = true;
    // Variables start afresh with new contents, even with contents that the name has had before.
    const bool keeps_variables = registration.contents_version <= file->version;
    const anydsl_status_t status = load(device, file, &source, keeps_variables, &module);
    if (status == ANYDSL_OK)
        *replaced = make_current(file, module, registration.version);
    else
        source_explain_failure(&source, status);
    source_free(&source);
    return status;
}

// ---- What a name means --------------------------------------------------------------------------

/// Finds a kernel in a file. With `may_read`, loads the file if need be. Leaves `*result` NULL for
/// a file that has no module.
static anydsl_status_t find_in_file(struct device *device, struct kernel_file *file, bool may_read,
                                    struct registration registration, const char *name,
                                    const struct kernel **result)
{
    struct module *replaced = NULL;
    work_lock(&file->lock);
    anydsl_status_t status = may_read ? update(device, file, registration, &replaced) : ANYDSL_OK;
    struct module *module = status == ANYDSL_OK ? module_retain(file->modules[0]) : NULL;
    work_unlock(&file->lock);
    module_release(replaced);

    struct kernel *kernel = NULL;
    if (module)
        status = module_find_kernel(module, name, &kernel);
    if (status == ANYDSL_OK)
        *result = kernel;
    else
        module_release(module);
    return status;
}

static anydsl_status_t find_function(struct device *device, anydsl_kernel_t function,
                                     const char *name, const struct kernel **result)
{
    const size_t length = strlen(name);
    struct registered_function *fresh = malloc(sizeof *fresh + length);
    struct kernel *kernel = kernel_create(device, name, &(struct kernel_info){.kernel = function});
    anydsl_status_t status = fresh && kernel ? ANYDSL_OK : fail_memory();
    const struct registered_function *known = NULL;
    if (status == ANYDSL_OK) {
        *fresh = (struct registered_function){kernel, function};
        memcpy(fresh->name, kernel->name, length);
        struct name_index **index = &device->kernels->functions;
        leaf_lock(&names_lock);
        known = name_index_find(*index, &fresh->function, sizeof function + length);
        if (!known)
            status = name_index_add(index, &fresh->function, sizeof function + length, fresh);
        leaf_unlock(&names_lock);
    }
    if (status == ANYDSL_OK)
        *result = known ? known->kernel : kernel;
    if (status != ANYDSL_OK || known) {
        free(kernel);
        free(fresh);
    }
    return status; // NOLINT(clang-analyzer-unix.Malloc): the index has `fresh`.
}

/// Leaves `*kernel` NULL unless the program has given the file or the kernel from memory.
static anydsl_status_t find_in_memory(struct device *device, const char *file_name,
                                      const char *name, const struct kernel **kernel)
{
    const anydsl_kernel_t function =
        device->platform->uses_host_memory ? registry_find_kernel(file_name, name) : NULL;
    if (function)
        return find_function(device, function, name, kernel);
    const struct registration registration = registry_find_file(file_name, NULL);
    const bool is_registered = registration.version != 0;
    struct kernel_file *file = find_file(&device->kernels->in_memory, file_name, is_registered);
    if (!file)
        return is_registered ? fail_memory() : ANYDSL_OK;
    return find_in_file(device, file, is_registered, registration, name, kernel);
}

/// Finds the file at an absolute path. Without `may_read`, only if it is loaded.
static anydsl_status_t find_at(struct device *device, const char *path, bool may_read,
                               const char *name, const struct kernel **kernel)
{
    struct kernel_file *file = find_file(&device->kernels->on_disk, path, may_read);
    if (!file)
        return may_read ? fail_memory() : ANYDSL_OK;
    return find_in_file(device, file, may_read, (struct registration){0}, name, kernel);
}

static anydsl_status_t find_on_disk(struct device *device, const char *file, const char *name,
                                    const struct kernel **kernel)
{
    // A file that is loaded need not be there any more.
    struct text path = {0};
    anydsl_status_t status = source_path_here(file, &path);
    if (status == ANYDSL_OK && path.data)
        status = find_at(device, path.data, false, name, kernel);
    text_free(&path);
    if (status != ANYDSL_OK || *kernel)
        return status;
    status = source_locate(file, &path);
    status = status == ANYDSL_OK ? find_at(device, path.data, true, name, kernel)
                                 : fail(status, "kernel '%s': %s", name, error_message());
    text_free(&path);
    return status;
}

static anydsl_status_t resolve(struct device *device, const char *file, const char *name,
                               const struct kernel **kernel)
{
    *kernel = NULL;
    TRY(find_in_memory(device, file, name, kernel));
    return *kernel ? ANYDSL_OK : find_on_disk(device, file, name, kernel);
}

anydsl_status_t kernel_acquire(struct device *device, const char *file, const char *name,
                               const struct kernel **kernel)
{
    return name_table_acquire(&device->kernels->names, resolve, device, file, name, kernel);
}

anydsl_status_t file_install(struct device *device, const char *name,
                             const struct container *artifact)
{
    struct kernel_file *file = find_file(&device->kernels->in_memory, name, true);
    if (!file)
        return fail_memory();
    struct source source = {.code.path = file->name, .is_saved = true, .saved = *artifact};
    struct module *module = NULL;
    struct module *replaced = NULL;
    work_lock(&file->lock);
    const anydsl_status_t status = load(device, file, &source, false, &module);
    if (status == ANYDSL_OK)
        replaced = make_current(file, module, registry_override_file(name));
    work_unlock(&file->lock);
    module_release(replaced);
    source_free(&source);
    return status;
}
