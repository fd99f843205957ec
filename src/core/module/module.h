// Modules: code that is loaded on a device, and its kernels.
//
// A module is reference-counted. After its last release it is retired, and so stays loaded until
// the work that was queued with it is done.
#pragma once

#include "core/module/kernel.h"
#include "core/module/source.h"

/// Builds and loads an identified source, and takes over what that owns if it succeeds. Call it
/// between `build_enter` and `build_leave`.
anydsl_status_t module_create(struct device *device, struct source *source, struct module **module);

/// Both take NULL. Releasing may unload code, so do it under no lock.
struct module *module_retain(struct module *module);
void module_release(struct module *module);

static inline void kernel_release(const struct kernel *kernel)
{
    if (kernel)
        module_release(kernel->module);
}

struct device *module_device(const struct module *module);

/// What it was built from. The text is kept only for a language that can be fused.
const struct source *module_source(const struct module *module);

/// Whether other code may be built from its text. If so, programs get no variable of it any more.
bool module_may_copy_text(struct module *module);

/// Finds a kernel, which may take a compiler. The caller has a reference to the module.
anydsl_status_t module_find_kernel(struct module *module, const char *name, struct kernel **kernel);

anydsl_status_t module_find_variable(struct module *module, const char *name, void **pointer,
                                     size_t *size);
anydsl_status_t module_describe(struct module *module, anydsl_module_info_t *info);
