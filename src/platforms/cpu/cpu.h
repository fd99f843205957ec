// The host as a device. Its kernels are `anydsl_kernel_t` functions in shared libraries.
#pragma once

#include "platforms/platform.h"

enum { CPU_FORMAT_C, CPU_FORMAT_SO };
extern const struct format cpu_formats[];

anydsl_status_t cpu_probe(uint32_t *count);
anydsl_status_t cpu_describe(uint32_t index, struct device_info *info);
anydsl_status_t cpu_open(uint32_t index, void **device);

/// Appends what decides the code that `-march=native` gives.
void cpu_identify_processor(struct text *identity);

anydsl_status_t cpu_alloc(void *device, struct memory *memory);
void cpu_free(void *device, const struct memory *memory);

anydsl_status_t cpu_compile(const struct code *source, const char *target, struct text *binary,
                            const struct format **binary_format);
void cpu_identify_compiler(const struct format *format, const char *target, struct text *identity);

anydsl_status_t cpu_load(void *device, const struct code *code, void **module);
anydsl_status_t cpu_lookup(void *module, const char *name, struct kernel_info *info);

anydsl_status_t cpu_launch(void *queue, const struct launch *launch);
