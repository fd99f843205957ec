// Building OpenCL C or SPIR-V into a driver's program.
#pragma once

#include "platforms/opencl/opencl.h"

/// The caller frees `*kernels`, also after a failure, and otherwise releases the program.
anydsl_status_t opencl_build_code(const struct code *code, cl_program *program,
                                  struct opencl_kernel **kernels);
