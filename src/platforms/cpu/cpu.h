// The host as a device. Its kernels are `anydsl_kernel_t` functions in shared libraries.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cpu_probe(uint32_t *count);
anydsl_status_t cpu_describe(uint32_t index, struct device_info *info);
anydsl_status_t cpu_open(uint32_t index, void **device);

anydsl_status_t cpu_alloc(void *device, struct memory *memory);
void cpu_free(void *device, const struct memory *memory);

anydsl_status_t cpu_launch(void *queue, const struct launch *launch);
