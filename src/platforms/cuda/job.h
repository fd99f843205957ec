// One run of NVRTC or nvcc on CUDA C++.
#pragma once

#include "platforms/cuda/flags.h"
#include "platforms/platform.h"

/// A plain record.
struct cuda_job {
    const struct code *source;
    const struct cuda_flags *flags; // In place of the source's.
    const struct text *kernels;     // A list of C++ expressions, each of which names one.
    bool only_names;                // No `code` is needed.

    // NVRTC lowers these to PTX for an older GPU, if it does not know this one.
    int architecture; // As in 90 for sm_90a.
    const char *suffix;
    bool cubin;

    // Results, which start zeroed.
    struct text code, log;
    struct text symbols; // A list, with one for each of `kernels`.
    bool not_understood; // It failed on the source or the flags, which another compiler may take.
};

static inline void cuda_job_clear(struct cuda_job *job)
{
    text_free(&job->code);
    text_free(&job->log);
    text_free(&job->symbols);
    job->not_understood = false;
}
