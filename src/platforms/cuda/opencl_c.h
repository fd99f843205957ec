// OpenCL C to PTX, with clang and libclc.
#pragma once

#include "platforms/platform.h"

/// A kernel's `local` parameters divide the dynamic shared memory evenly. Where there are several,
/// each part must be a multiple of this, the size of the largest vector.
#define CUDA_LOCAL_ALIGNMENT 128

/// Also appends the lines for `signatures_append`.
anydsl_status_t cuda_opencl_c_compile(const struct code *source, int architecture, struct text *ptx,
                                      struct text *signatures);
void cuda_opencl_c_identify(struct text *identity);
