// Connecting TVM's modules to the functions of tvm_backend.h.
#pragma once

#include <anydsl_runtime.h>

/// These two enclose the loading of a module that may be TVM's. The first makes the functions
/// globally visible under TVM's names, for good. The second explains a failure for want of one.
void tvm_before_load(void);
anydsl_status_t tvm_after_load(anydsl_status_t status);

/// Fills the empty pointer slots of the module that holds `address`. Fails for a module that only
/// TVM's own runtime can load.
anydsl_status_t tvm_link_module(const void *address);
