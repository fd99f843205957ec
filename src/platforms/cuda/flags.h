// The flags for CUDA C++, which may be those of an nvcc command.
#pragma once

#include "base/process.h"

/// A plain record that starts zeroed.
struct cuda_flags {
    struct command_line for_nvrtc, for_nvcc;
    struct text instances; // A list of the template instances to compile.
    const char *suffix;    // If they ask for the target's own features, as by -arch=sm_90a.
};

/// `flags` needs freeing also after a failure.
anydsl_status_t cuda_flags_read(const char *text, int architecture, struct cuda_flags *flags);
void cuda_flags_free(struct cuda_flags *flags);
