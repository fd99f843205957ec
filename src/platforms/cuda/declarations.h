// What CUDA C++ declares of its kernels' parameters, which a binary does not keep. The compiler
// tells their types: it reads the source again, with templates that spell each type as a number in
// the symbol of a kernel that is never built.
#pragma once

#include "platforms/cuda/job.h"

typedef anydsl_status_t cuda_compiler(struct cuda_job *job);

/// Adds a signature to `lines` for each kernel of `image` whose types can be named. `compiler` has
/// made the image in `done`.
anydsl_status_t declarations_find(cuda_compiler *compiler, const struct cuda_job *done,
                                  const struct code *image, struct text *lines);
