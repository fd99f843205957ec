// The host as a device. Its kernels are `anydsl_kernel_t` functions in shared libraries.
#pragma once

#include "base/process.h"
#include "platforms/platform.h"

enum { CPU_FORMAT_C, CPU_FORMAT_SO };
extern const struct format cpu_formats[];

anydsl_status_t cpu_probe(uint32_t *count);
anydsl_status_t cpu_describe(uint32_t index, struct device_info *info);
anydsl_status_t cpu_open(uint32_t index, void **device);

void cpu_identify(uint32_t index, struct device_info *info);
bool cpu_target_is_baseline(const char *target);
/// Adds the options that compile for the processor as this process sees it.
void cpu_add_own_features(struct command_line *line);
bool cpu_runs(const char *own, const struct format *format, const char *target);

anydsl_status_t cpu_alloc(void *device, struct memory *memory);
void cpu_free(void *device, const struct memory *memory);

anydsl_status_t cpu_compile(const struct code *source, const char *target, struct text *binary,
                            const struct format **binary_format);
void cpu_identify_compiler(const struct format *format, const char *target, struct text *identity);

/// The dynamic loader crashes on a file that is shorter than its segments.
anydsl_status_t cpu_check_library(const struct code *code);
anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names);

/// Appends a copy of a checked library file that works from any folder. False if there can be none.
bool cpu_copy_library(const struct code *code, struct text *copy);

anydsl_status_t cpu_load(void *device, const struct code *code, void **module);
anydsl_status_t cpu_lookup(void *module, const char *name, struct kernel_info *info);

/// For a module whose code nobody has been given.
void cpu_unload(void *module);

anydsl_status_t cpu_launch(void *queue, const struct launch *launch);
