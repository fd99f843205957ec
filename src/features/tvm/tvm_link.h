// Connecting TVM's modules to the functions of tvm_backend.h.
#pragma once

#include <anydsl_runtime.h>

/// Makes those functions globally visible under TVM's names, for good.
anydsl_status_t tvm_link_globally(void);

/// Fills the empty pointer slots of the module that holds `address`. Fails for a module that only
/// TVM's own runtime can load.
anydsl_status_t tvm_link_module(const void *address);

/// Adds advice to the failure to load a module, if that was for want of a function of TVM's.
anydsl_status_t tvm_explain_load(anydsl_status_t status);
