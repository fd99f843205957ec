// Loading code objects, and finding their kernels and variables.
#pragma once

#include "platforms/hsa/code_object.h"
#include "platforms/platform.h"

/// What a launch needs of a kernel.
struct rocr_kernel {
    const struct code_kernel *metadata;
    uint64_t object;
    uint32_t group_bytes, private_bytes;
    bool points_to_structs; // A pointer parameter takes a struct too, as on OpenCL.
    const struct code_object *printf_source; // NULL unless it may print.
    anydsl_parameter_t *parameters;
};

anydsl_status_t rocr_list_kernels(const struct code *binary, struct text *names);
bool rocr_has_variables(void *module, const struct code *binary);
bool rocr_runs(const char *own, const struct format *format, const char *target);
anydsl_status_t rocr_load(void *device, const struct code *code, void **out);
void rocr_unload(void *handle);
anydsl_status_t rocr_list_functions(void *module, struct text *names);
anydsl_status_t rocr_find_variable(void *module, const char *name, void **pointer, size_t *size);
anydsl_status_t rocr_lookup(void *handle, const char *name, struct kernel_info *info);
