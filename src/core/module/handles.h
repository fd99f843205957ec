// The handles by which programs name modules and functions.
#pragma once

#include "base/handle_table.h"
#include "core/module/module.h"

extern IN_THIS_LIBRARY struct handle_table function_handles;

anydsl_status_t module_handle_load(struct device *device, const anydsl_source_t *source,
                                   anydsl_module_t *handle);
anydsl_status_t module_handle_unload(anydsl_module_t handle);

/// The caller releases the module.
anydsl_status_t module_handle_acquire(anydsl_module_t handle, struct module **module);

anydsl_status_t function_handle_get(anydsl_module_t module, const char *name,
                                    anydsl_function_t *handle);

/// The caller releases the kernel.
anydsl_status_t function_handle_acquire(anydsl_function_t handle, const struct kernel **kernel);

/// Takes no lock and no reference: see stream/retire.h. For a handle that is not live, gives NULL
/// or a kernel with another one.
static inline const struct kernel *function_handle_peek(anydsl_function_t handle)
{
    return handle_peek(&function_handles, handle);
}
