#include "core/module.h"

#include "base/intern.h"
#include "base/map.h"
#include "core/build.h"
#include "core/device.h"
#include "core/registry.h"
#include "core/shutdown.h"
#include "core/source.h"

#include <inttypes.h>
#include <string.h>

/// Stays after a failed build, with nothing loaded, so that the next launch tries again.
struct module {
    struct work_lock lock;
    _Atomic(void *) native;
    const char *path; // The end of `name`.
    const char *diagnostic_id;
    const struct code *source;
    UT_hash_handle hh;
    char name[]; // The version of a file in memory, or 0, and then its path.
};

/// A name under which an artifact was loaded.
struct installed {
    uint64_t version;
    UT_hash_handle hh;
    char name[];
};

static struct leaf_lock modules_lock;

static anydsl_status_t find_module(struct device *device, uint64_t version, const char *path,
                                   struct module **result)
{
    struct text key = {0};
    text_printf(&key, "%" PRIu64 " %s", version, path);
    TRY(text_status(&key));
    leaf_lock(&modules_lock);
    struct module *module = NULL;
    HASH_FIND_STR(device->kernels.modules, key.data, module);
    if (!module) {
        MAP_ADD_NAMED(device->kernels.modules, module, key.data);
        if (module)
            module->path = strchr(module->name, ' ') + 1;
    }
    leaf_unlock(&modules_lock);
    text_free(&key);
    *result = module;
    return module ? ANYDSL_OK : fail_memory();
}

static anydsl_status_t create_kernel(const struct device *device, const char *name,
                                     const struct kernel_info *info, const struct module *module,
                                     const struct kernel **result)
{
    size_t name_size = strlen(name) + 1;
    struct kernel *kernel = calloc(1, sizeof *kernel + name_size);
    if (!kernel)
        return fail_memory();
    memcpy(kernel->name, name, name_size);
    kernel->info = *info;
    kernel->diagnostic_id = module ? module->diagnostic_id : NULL;
    kernel->source = module ? module->source : NULL;
    if (info->max_block_items == 0 || info->max_block_items > device->info->max_block_items)
        kernel->info.max_block_items = device->info->max_block_items;
    for (uint32_t i = 0; i < info->parameter_count; i++)
        kernel->argument_count += info->parameters[i].kind != PARAMETER_SHARED;
    *result = kernel;
    return ANYDSL_OK;
}

/// Needs the module's lock.
static anydsl_status_t look_up(struct device *device, struct module *module, const char *name,
                               struct kernel_info *info)
{
    if (!module->native) {
        void *native = NULL;
        TRY(build_module(device, module->path, &native, &module->diagnostic_id, &module->source));
        module->native = native;
        if (!device_is_host(device))
            shutdown_watch();
    }
    anydsl_status_t status = device->platform->lookup(module->native, name, info);
    if (status == ANYDSL_NOT_FOUND)
        error_set("kernel '%s' was not found in '%s': %s", name, module->path, error_message());
    return build_tag_failure(device_result(device, status), module->diagnostic_id);
}

/// The version of the latest registered file or loaded artifact of that name, or 0.
static uint64_t memory_version(struct device *device, const char *file)
{
    leaf_lock(&modules_lock);
    const struct installed *installed = NULL;
    HASH_FIND_STR(device->kernels.installed, file, installed);
    uint64_t version = installed ? installed->version : 0;
    leaf_unlock(&modules_lock);
    return max_u64(version, registry_find_file(file, NULL));
}

bool module_is_in_memory(struct device *device, const char *file, const char *name)
{
    return memory_version(device, file) != 0 ||
           (device_is_host(device) && registry_find_kernel(file, name));
}

anydsl_status_t module_install(struct device *device, const char *file, void *native,
                               const char *diagnostic_id)
{
    const uint64_t version = ++registry_version;
    struct module *module = NULL;
    TRY(find_module(device, version, file, &module));
    module->diagnostic_id = intern(diagnostic_id);
    if (!module->diagnostic_id)
        return fail_memory();
    module->native = native;

    leaf_lock(&modules_lock);
    struct installed *installed = NULL;
    HASH_FIND_STR(device->kernels.installed, file, installed);
    if (!installed)
        MAP_ADD_NAMED(device->kernels.installed, installed, file);
    if (installed)
        installed->version = max_u64(installed->version, version);
    leaf_unlock(&modules_lock);
    // A launch that looked the name up meanwhile has noted the old meaning under the new version.
    registry_version++;
    return installed ? ANYDSL_OK : fail_memory();
}

static anydsl_status_t find_in_file(struct device *device, const char *file, const char *name,
                                    struct kernel_info *info, const struct module **result)
{
    struct text path = {0};
    struct module *module = NULL;
    uint64_t version = memory_version(device, file);
    anydsl_status_t status = version != 0 ? ANYDSL_OK : source_locate(file, &path);
    if (status == ANYDSL_OK)
        status = find_module(device, version, version != 0 ? file : path.data, &module);
    text_free(&path);
    if (status != ANYDSL_OK)
        return fail(status, "kernel '%s': %s", name, error_message());

    work_lock(&module->lock);
    status = look_up(device, module, name, info);
    *result = module;
    work_unlock(&module->lock);
    if (module->native && version == 0 && file[0] != '/')
        source_remember(file, module->path);
    return status;
}

anydsl_status_t module_find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    struct kernel_info info = {0};
    const struct module *module = NULL;
    anydsl_kernel_t registered = device_is_host(device) ? registry_find_kernel(file, name) : NULL;
    if (registered)
        info.kernel = (void *)registered;
    else
        TRY(find_in_file(device, file, name, &info, &module));
    return create_kernel(device, name, &info, module, kernel);
}
