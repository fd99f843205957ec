// Compiling CUDA C++. NVRTC is quick, and nvcc takes what that does not.
#pragma once

#include "platforms/platform.h"

/// Appends a cubin if `*cubin` is set, but PTX instead, clearing it, for a GPU newer than NVRTC.
/// The target is `architecture` and `suffix`, as in 90 and "a". Adds the kernels' `signatures`.
anydsl_status_t cuda_source_compile(const struct code *source, int architecture, const char *suffix,
                                    bool *cubin, struct text *output, struct text *signatures);
