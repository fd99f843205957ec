// Loading PTX and cubins, and launching their kernels.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_load(void *device, const struct code *code, void **result);
anydsl_status_t cuda_lookup(void *self, const char *name, struct kernel_info *info);
anydsl_status_t cuda_launch(void *self, const struct launch *launch);
