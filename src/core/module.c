#include "core/module.h"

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
    UT_hash_handle hh;
    char name[]; // The version of a registered file, or 0, and then its path.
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
                                     const struct kernel_info *info, const struct kernel **result)
{
    size_t name_size = strlen(name) + 1;
    struct kernel *kernel = calloc(1, sizeof *kernel + name_size);
    if (!kernel)
        return fail_memory();
    memcpy(kernel->name, name, name_size);
    kernel->info = *info;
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
        TRY(build_module(device, module->path, &native));
        module->native = native;
        if (!device_is_host(device))
            shutdown_watch();
    }
    anydsl_status_t status = device->platform->lookup(module->native, name, info);
    if (status == ANYDSL_NOT_FOUND)
        return fail(status, "kernel '%s' was not found in '%s': %s", name, module->path,
                    error_message());
    return device_result(device, status);
}

static anydsl_status_t find_in_file(struct device *device, const char *file, const char *name,
                                    struct kernel_info *info)
{
    struct text path = {0};
    struct module *module = NULL;
    uint64_t version = registry_find_file(file, NULL);
    anydsl_status_t status = version != 0 ? ANYDSL_OK : source_locate(file, &path);
    if (status == ANYDSL_OK)
        status = find_module(device, version, version != 0 ? file : path.data, &module);
    text_free(&path);
    if (status != ANYDSL_OK)
        return fail(status, "kernel '%s': %s", name, error_message());

    work_lock(&module->lock);
    status = look_up(device, module, name, info);
    work_unlock(&module->lock);
    if (module->native && version == 0 && file[0] != '/')
        source_remember(file, module->path);
    return status;
}

anydsl_status_t module_find_kernel(struct device *device, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    struct kernel_info info = {0};
    anydsl_kernel_t registered = device_is_host(device) ? registry_find_kernel(file, name) : NULL;
    if (registered)
        info.kernel = (void *)registered;
    else
        TRY(find_in_file(device, file, name, &info));
    return create_kernel(device, name, &info, kernel);
}
