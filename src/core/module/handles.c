#include "core/module/handles.h"

#include "core/device/device.h"
#include "core/module/build.h"
#include "core/stream/retire.h"
#include "os/fork.h"

#include <inttypes.h>

// Each kind of handle has its own range, so that none passes for another.
#define MODULE_BASE (UINT64_C(1) << 60)
#define FUNCTION_BASE (UINT64_C(1) << 59)
enum { MAX_HANDLES = 1 << 29 };

/// What a module's handle names.
struct loaded {
    struct module *module;
    struct text functions; // Their handles.
};

static struct leaf_lock lock; // Of both tables, and all that they name.
static struct handle_table module_handles = {
    .what = "modules", .limit = MAX_HANDLES, .first = MODULE_BASE, .last = MODULE_BASE + INT32_MAX};
struct handle_table function_handles = {.what = "functions",
                                        .limit = MAX_HANDLES,
                                        .first = FUNCTION_BASE,
                                        .last = FUNCTION_BASE + INT32_MAX};

static anydsl_status_t build_module(struct device *device, const anydsl_source_t *request,
                                    struct module **module)
{
    struct source source;
    TRY(source_open(device->platform, request, &source));
    const struct build_guard guard = build_enter(device->platform);
    anydsl_status_t status = build_identify(device, &source);
    if (status == ANYDSL_OK)
        status = module_create(device, &source, module);
    build_leave(&guard);
    if (status != ANYDSL_OK)
        source_explain_failure(&source, status);
    source_free(&source);
    return status;
}

anydsl_status_t module_handle_load(struct device *device, const anydsl_source_t *source,
                                   anydsl_module_t *handle)
{
    TRY(device_check(device));
    retired_destroy_unused(device);
    struct loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return fail_memory();
    anydsl_status_t status = build_module(device, source, &loaded->module);
    if (status == ANYDSL_OK) {
        leaf_lock(&lock);
        status = handle_add(&module_handles, loaded, 0, handle);
        leaf_unlock(&lock);
    }
    if (status != ANYDSL_OK) {
        module_release(loaded->module);
        free(loaded);
    }
    return status;
}

/// Needs the lock. NULL unless the handle is live.
static void *find(const struct handle_table *table, uint64_t handle)
{
    const struct handle_entry *entry = handle_find(table, handle);
    return entry ? entry->object : NULL;
}

static anydsl_status_t fail_no_module(anydsl_module_t handle)
{
    return fail(ANYDSL_INVALID_HANDLE, "module %#" PRIx64 " was unloaded, or never loaded", handle);
}

anydsl_status_t module_handle_unload(anydsl_module_t handle)
{
    leaf_lock(&lock);
    struct loaded *loaded = find(&module_handles, handle);
    if (loaded) {
        handle_remove(&module_handles, handle);
        const anydsl_function_t *functions = (const anydsl_function_t *)loaded->functions.data;
        for (size_t i = 0; i < loaded->functions.size / sizeof *functions; i++)
            handle_remove(&function_handles, functions[i]);
    }
    leaf_unlock(&lock);
    if (!loaded)
        return fail_no_module(handle);
    module_release(loaded->module);
    text_free(&loaded->functions);
    free(loaded);
    return ANYDSL_OK;
}

/// Releases a module that a forked child may not use.
static anydsl_status_t check_usable(struct module *module)
{
    const struct device *device = module_device(module);
    if (!device->inherited)
        return ANYDSL_OK;
    module_release(module);
    return fail(ANYDSL_NO_DEVICE, "the module was loaded on device %d before fork", device->id);
}

anydsl_status_t module_handle_acquire(anydsl_module_t handle, struct module **module)
{
    leaf_lock(&lock);
    const struct loaded *loaded = find(&module_handles, handle);
    *module = loaded ? module_retain(loaded->module) : NULL;
    leaf_unlock(&lock);
    return *module ? check_usable(*module) : fail_no_module(handle);
}

/// Needs the lock.
static anydsl_status_t give_handle(anydsl_module_t module, struct kernel *kernel)
{
    struct loaded *loaded = find(&module_handles, module);
    if (!loaded)
        return fail_no_module(module);
    if (kernel->handle)
        return ANYDSL_OK;
    anydsl_function_t handle = 0;
    TRY(handle_add(&function_handles, kernel, 0, &handle));
    loaded->functions.failed = false;
    text_append(&loaded->functions, &handle, sizeof handle);
    if (loaded->functions.failed)
        handle_remove(&function_handles, handle);
    else
        kernel->handle = handle;
    return text_status(&loaded->functions);
}

anydsl_status_t function_handle_get(anydsl_module_t module_handle, const char *name,
                                    anydsl_function_t *handle)
{
    struct module *module = NULL;
    struct kernel *kernel = NULL;
    TRY(module_handle_acquire(module_handle, &module));
    anydsl_status_t status = module_find_kernel(module, name, &kernel);
    if (status == ANYDSL_OK) {
        leaf_lock(&lock);
        status = give_handle(module_handle, kernel);
        leaf_unlock(&lock);
    }
    if (status == ANYDSL_OK)
        *handle = kernel->handle;
    module_release(module);
    return status;
}

anydsl_status_t function_handle_acquire(anydsl_function_t handle, const struct kernel **result)
{
    leaf_lock(&lock);
    const struct kernel *kernel = find(&function_handles, handle);
    if (kernel)
        module_retain(kernel->module);
    leaf_unlock(&lock);
    if (!kernel)
        return fail(ANYDSL_INVALID_HANDLE,
                    "%#" PRIx64 " is not a function, or its module was unloaded", handle);
    TRY(check_usable(kernel->module));
    *result = kernel;
    return ANYDSL_OK;
}
