// CUDA C++ through nvcc, which is slower than NVRTC, but reads host code and the system's headers.
#pragma once

#include "os/libc.h"
#include "platforms/cuda/job.h"

bool nvcc_find(char path[PATH_MAX]);
anydsl_status_t nvcc_compile(struct cuda_job *job);
