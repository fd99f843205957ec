// Loaded programs, and finding their kernels.
#pragma once

#include "platforms/platform.h"

anydsl_status_t opencl_load(void *device, const struct code *code, void **module);
void opencl_unload(void *module);
anydsl_status_t opencl_list_functions(void *module, struct text *names);
anydsl_status_t opencl_find_variable(void *module, const char *name, void **pointer, size_t *size);
bool opencl_has_variables(void *module, const struct code *code);
anydsl_status_t opencl_lookup(void *module, const char *name, struct kernel_info *info);
