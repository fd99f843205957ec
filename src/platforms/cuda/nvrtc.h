// CUDA C++ through NVRTC.
#pragma once

#include "platforms/cuda/job.h"

/// Takes what NVRTC takes by itself.
anydsl_status_t nvrtc_compile(struct cuda_job *job);

/// Also takes the usual standard headers, and the names that nvcc gives without any.
anydsl_status_t nvrtc_compile_standard(struct cuda_job *job);

/// Also takes host functions and variables, as if they were the device's.
anydsl_status_t nvrtc_compile_all_for_device(struct cuda_job *job);

void nvrtc_identify(int architecture, struct text *identity);
