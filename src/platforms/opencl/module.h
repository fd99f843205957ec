// Loaded programs, and finding their kernels.
#pragma once

#include "platforms/platform.h"

anydsl_status_t opencl_load(void *device, const struct code *code, void **module);
bool opencl_has_variables(void *module, const struct code *code);
anydsl_status_t opencl_lookup(void *module, const char *name, struct kernel_info *info);
