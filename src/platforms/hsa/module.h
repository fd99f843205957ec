// Kernel files: compiling, loading and looking up. See platform.h for the contracts.
#pragma once

#include "platforms/hsa/code_object.h"
#include "platforms/hsa/device.h"

enum { ROCR_FORMAT_HSACO, ROCR_FORMAT_GCN, ROCR_FORMAT_AMDGPU };
extern const struct format rocr_formats[];

/// What a launch needs of a kernel.
struct rocr_kernel {
    uint64_t object;
    uint32_t kernarg_size, kernarg_alignment;
    uint32_t group_bytes, private_bytes;
    uint32_t value_bytes; // Where the user's arguments end.
    uint32_t value_count, filled_count;
    struct kernarg *values; // The user's arguments.
    struct kernarg *filled; // Right after them: those that a launch gives a value other than 0.
    bool has_hidden;        // Arguments other than the user's.
    struct parameter *parameters;
};

anydsl_status_t rocr_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **binary_format);
void rocr_identify_compiler(const struct format *format, const char *target, struct text *identity);

anydsl_status_t rocr_list_kernels(const struct code *binary, struct text *names);
bool rocr_runs(const char *own, const struct format *format, const char *target);
anydsl_status_t rocr_load(void *device, const struct code *code, void **module);
anydsl_status_t rocr_lookup(void *module, const char *name, struct kernel_info *info);
