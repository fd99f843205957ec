#include "core/module/module.h"

#include "base/inputs.h"
#include "base/intern.h"
#include "base/library.h"
#include "base/map.h"
#include "core/device/device.h"
#include "core/device/exit_gate.h"
#include "core/module/build.h"
#include "core/module/kernel.h"
#include "core/module/registry.h"
#include "core/module/source.h"
#include "os/fork.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct known_kernel {
    struct kernel *kernel;
    UT_hash_handle hh;
    char name[];
};

/// Stays after a failed build, with nothing loaded, so that the next launch tries again.
struct module {
    struct work_lock lock; // Held while it is loaded, and while a kernel is looked up.
    _Atomic(void *) native;
    bool has_variables; // Set before `native`, as is `inputs`.
    const char *inputs;
    _Atomic uint64_t owner; // The first version of a name to use it.
    const char *path;       // The end of `name`.
    const char *diagnostic_id;
    const struct code *source;
    struct known_kernel *kernels;
    UT_hash_handle hh;
    char name[]; // A word that tells apart the modules of one path, and then that path.
};

/// The loaded module that a registered file or an artifact's name last stood for.
struct binding {
    uint64_t version;
    struct module *module;
    UT_hash_handle hh;
    char name[];
};

// Guards the tables of modules and bindings, and changes to those of kernels.
static struct leaf_lock modules_lock;

static anydsl_status_t find_module(struct device *device, const char *word, const char *path,
                                   struct module **result)
{
    struct text key = {0};
    text_printf(&key, "%s %s", word, path);
    TRY(text_status(&key));
    leaf_lock(&modules_lock);
    struct module *module = NULL;
    HASH_FIND_STR(device->kernels->modules, key.data, module);
    if (!module) {
        MAP_ADD_NAMED(device->kernels->modules, module, key.data);
        if (module)
            module->path = strchr(module->name, ' ') + 1;
    }
    leaf_unlock(&modules_lock);
    text_free(&key);
    *result = module;
    return module ? ANYDSL_OK : fail_memory();
}

static void keep_loaded(struct module *module, const struct loaded *loaded)
{
    module->has_variables = loaded->has_variables;
    module->inputs = loaded->inputs;
    module->native = loaded->native;
}

/// Loads the module unless it is loaded, from `given` or, if that is NULL, from its path.
static anydsl_status_t load(struct device *device, struct module *module, struct source *given)
{
    anydsl_status_t status = ANYDSL_OK;
    struct source read = {0};
    struct loaded loaded = {0};
    work_lock(&module->lock);
    if (!module->native) {
        if (given)
            given->code.path = module->path;
        else
            status = source_read(device->platform, module->path, &read);
        if (status == ANYDSL_OK)
            status = build_module(device, given ? given : &read, &loaded, &module->diagnostic_id,
                                  &module->source);
        if (status == ANYDSL_OK)
            keep_loaded(module, &loaded);
        if (status == ANYDSL_OK && !device_is_host(device))
            exit_watch();
    }
    work_unlock(&module->lock);
    source_free(&read);
    return status;
}

// ---- Files in memory ----------------------------------------------------------------------------

/// The module of a name, unless its binding is older than `version`. Else NULL.
static struct module *find_bound(struct device *device, const char *file, uint64_t version)
{
    leaf_lock(&modules_lock);
    const struct binding *binding = NULL;
    HASH_FIND_STR(device->kernels->bindings, file, binding);
    struct module *module = binding && binding->version >= version ? binding->module : NULL;
    leaf_unlock(&modules_lock);
    return module;
}

static anydsl_status_t bind_name(struct device *device, struct module *module, uint64_t version)
{
    leaf_lock(&modules_lock);
    struct binding *binding = NULL;
    HASH_FIND_STR(device->kernels->bindings, module->path, binding);
    if (!binding)
        MAP_ADD_NAMED(device->kernels->bindings, binding, module->path);
    if (binding && binding->version < version) {
        binding->version = version;
        binding->module = module;
    }
    leaf_unlock(&modules_lock);
    return binding ? ANYDSL_OK : fail_memory();
}

bool module_is_in_memory(struct device *device, const char *file, const char *name)
{
    return registry_find_file(file, NULL) != 0 || find_bound(device, file, 0) ||
           (device_is_host(device) && registry_find_kernel(file, name));
}

/// Contents that come back get the module that they had, unless its variables must start afresh, or
/// a file that its build read has changed.
static bool may_serve(struct module *module, uint64_t version)
{
    uint64_t owner = 0;
    return atomic_compare_exchange_strong(&module->owner, &owner, version) || owner == version ||
           (!module->has_variables && inputs_are_current(module->inputs));
}

static void name_own_copy(uint64_t version, struct cache_key *key)
{
    snprintf(key->digits, sizeof key->digits, "version-%" PRIu64, version);
}

static anydsl_status_t load_contents(struct device *device, const char *file, uint64_t version,
                                     bool reuse, struct module **module)
{
    struct source source;
    struct cache_key key;
    TRY(source_read(device->platform, file, &source));
    if (reuse && build_identify(device, &source))
        key = source.key;
    else
        name_own_copy(version, &key);
    anydsl_status_t status = find_module(device, key.digits, file, module);
    if (status == ANYDSL_OK)
        status = load(device, *module, &source);
    source_free(&source);
    return status;
}

static anydsl_status_t load_registered(struct device *device, const char *file, uint64_t version,
                                       struct module **module)
{
    TRY(load_contents(device, file, version, true, module));
    if (!may_serve(*module, version))
        TRY(load_contents(device, file, version, false, module));
    return bind_name(device, *module, version);
}

static anydsl_status_t identify_artifact(const struct container *artifact, struct cache_key *key)
{
    const XXH128_hash_t hash = XXH3_128bits(artifact->data, artifact->size);
    const char *const parts[] = {artifact->format, artifact->target, artifact->diagnostic_id};
    struct text identity = {0};
    text_append(&identity, &hash, sizeof hash);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&identity, parts[i], strlen(parts[i]) + 1);
    const anydsl_status_t status = text_status(&identity);
    *key = cache_key_of(&identity);
    text_free(&identity);
    return status;
}

/// Needs the module's lock.
static anydsl_status_t load_artifact(struct device *device, struct module *module,
                                     const struct container *artifact)
{
    if (module->native)
        return device_check(device);
    module->diagnostic_id = intern(artifact->diagnostic_id);
    if (!module->diagnostic_id)
        return fail_memory();
    struct loaded loaded = {0};
    TRY(build_load_container(device, artifact, module->path, &loaded));
    keep_loaded(module, &loaded);
    return ANYDSL_OK;
}

static anydsl_status_t load_under(struct device *device, const struct cache_key *key,
                                  const char *file, const struct container *artifact,
                                  struct module **module)
{
    TRY(find_module(device, key->digits, file, module));
    exit_gate_enter(device->platform);
    work_lock(&(*module)->lock);
    anydsl_status_t status = load_artifact(device, *module, artifact);
    work_unlock(&(*module)->lock);
    exit_gate_leave(device->platform);
    return status;
}

anydsl_status_t module_install(struct device *device, const char *file,
                               const struct container *artifact)
{
    struct cache_key key;
    struct module *module = NULL;
    TRY(identify_artifact(artifact, &key));
    TRY(load_under(device, &key, file, artifact, &module));
    const uint64_t version = ++registry_version;
    if (!may_serve(module, version)) {
        name_own_copy(version, &key);
        TRY(load_under(device, &key, file, artifact, &module));
    }
    TRY(bind_name(device, module, registry_override_file(file)));
    // A launch that looked the name up meanwhile has noted the old meaning under the new version.
    registry_version++;
    return ANYDSL_OK;
}

// ---- Kernels ------------------------------------------------------------------------------------

static anydsl_status_t find_loaded(struct device *device, const char *file, const char *name,
                                   struct module **module)
{
    const uint64_t version = registry_find_file(file, NULL);
    *module = find_bound(device, file, version);
    if (*module)
        return ANYDSL_OK;
    if (version != 0)
        return load_registered(device, file, version, module);

    struct text path = {0};
    anydsl_status_t status = source_locate(file, &path);
    if (status == ANYDSL_OK)
        status = find_module(device, "file", path.data, module);
    text_free(&path);
    if (status != ANYDSL_OK)
        return fail(status, "kernel '%s': %s", name, error_message());
    TRY(load(device, *module, NULL));
    if (file[0] != '/')
        source_remember(file, (*module)->path);
    return ANYDSL_OK;
}

/// Needs the module's lock. Without memory, gives NULL.
static struct known_kernel *add_kernel(const struct device *device, struct module *module,
                                       const char *name, const struct kernel_info *info)
{
    const size_t name_size = strlen(name) + 1;
    struct kernel *kernel = calloc(1, sizeof *kernel + name_size);
    if (!kernel)
        return NULL;
    memcpy(kernel->name, name, name_size);
    kernel->info = *info;
    kernel->diagnostic_id = module->diagnostic_id;
    kernel->source = module->source;
    if (info->max_block_items == 0 || info->max_block_items > device->info->max_block_items)
        kernel->info.max_block_items = device->info->max_block_items;
    for (uint32_t i = 0; i < info->parameter_count; i++)
        kernel->argument_count += info->parameters[i].kind != PARAMETER_SHARED;

    struct known_kernel *known = NULL;
    leaf_lock(&modules_lock);
    MAP_ADD_NAMED(module->kernels, known, name);
    if (known)
        known->kernel = kernel;
    leaf_unlock(&modules_lock);
    if (!known)
        free(kernel);
    return known;
}

/// Needs the module's lock. `registered` is NULL for a kernel that is in the module's code.
static anydsl_status_t look_up(struct device *device, struct module *module, const char *name,
                               anydsl_kernel_t registered, const struct kernel **kernel)
{
    struct known_kernel *known = NULL;
    HASH_FIND_STR(module->kernels, name, known);
    if (!known) {
        struct kernel_info info = {.kernel = (void *)registered};
        anydsl_status_t status =
            registered ? ANYDSL_OK
                       : KEEPING_FLOAT_MODE(device->platform->lookup(module->native, name, &info));
        if (status == ANYDSL_NOT_FOUND)
            error_set("kernel '%s' was not found in '%s': %s", name, module->path, error_message());
        TRY(diagnostic_tag(device_result(device, status), module->diagnostic_id));
        known = add_kernel(device, module, name, &info);
    }
    if (!known)
        return fail_memory();
    *kernel = known->kernel;
    return ANYDSL_OK;
}

static anydsl_status_t find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    struct module *module = NULL;
    anydsl_kernel_t registered = device_is_host(device) ? registry_find_kernel(file, name) : NULL;
    if (registered) {
        // Each function has a module of its own, with no code.
        char word[sizeof "0x" + 2 * sizeof(void *)];
        snprintf(word, sizeof word, "%p", (void *)registered);
        TRY(find_module(device, word, file, &module));
    } else {
        TRY(find_loaded(device, file, name, &module));
    }
    work_lock(&module->lock);
    anydsl_status_t status = look_up(device, module, name, registered, kernel);
    work_unlock(&module->lock);
    return status;
}

anydsl_status_t module_find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    exit_gate_enter(device->platform);
    anydsl_status_t status = find_kernel(device, file, name, kernel);
    exit_gate_leave(device->platform);
    return status;
}
