// OpenCL C to LLVM IR for AMD GPUs. Its built-in functions are in ROCm's device libraries.
#pragma once

#include "platforms/platform.h"

/// Also appends the lines for `signatures_append`.
anydsl_status_t rocr_opencl_c_translate(const char *clang, const struct code *source,
                                        const char *target, long code_object_version,
                                        struct text *ir, struct text *signatures);
