// The host's modules are shared libraries, and its kernels their functions.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names);
anydsl_status_t cpu_load(void *device, const struct code *code, void **module);
void cpu_unload(void *module);
anydsl_status_t cpu_list_functions(void *module, struct text *names);
anydsl_status_t cpu_find_variable(void *module, const char *name, void **pointer, size_t *size);
bool cpu_has_variables(void *module, const struct code *code);
anydsl_status_t cpu_lookup(void *module, const char *name, struct kernel_info *info);
