// Compiling for NVIDIA GPUs. Nothing here needs a driver or a device.
#pragma once

#include "platforms/cuda/image.h"

anydsl_status_t cuda_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **format);
void cuda_identify_compiler(const struct format *format, const char *target, struct text *identity);
anydsl_status_t cuda_list_kernels(const struct code *binary, struct text *names);
bool cuda_has_variables(void *module, const struct code *binary);
bool cuda_runs(const char *own, const struct format *format, const char *target);

// The compilers behind these. Each appends to `output`.

/// A target such as sm_90a.
struct architecture {
    int number;
    const char *suffix; // Asks for features that later GPUs lack.
};

/// Makes a cubin if `*cubin` is set, but PTX instead, clearing it, for a GPU newer than NVRTC.
anydsl_status_t nvrtc_compile(const struct code *source, struct architecture target, bool *cubin,
                              struct text *output);
void nvrtc_identify(struct architecture target, struct text *identity);

/// Turns LLVM IR into PTX.
anydsl_status_t nvvm_compile(const struct code *source, struct architecture target,
                             struct text *output);
void nvvm_identify(struct text *identity);
