// Finding the functions of a real TVM that shares the process with us.
#pragma once

/// A real TVM's function of that name, be it globally visible or not. NULL if there is none. Slow.
void *tvm_find_real(const char *name);

/// The function of that name which the module that holds `address` would call, else as above.
void *tvm_find_real_for(const void *address, const char *name);
