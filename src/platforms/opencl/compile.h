// From OpenCL C or SPIR-V to a program or a binary.
#pragma once

#include "platforms/opencl/program.h"

extern const struct format opencl_formats[];

/// Builds a format that `needs_compile`, and lists its kernels.
anydsl_status_t opencl_build_code(const struct code *code, struct opencl_program *program);
anydsl_status_t opencl_compile(const struct code *code, const char *target, struct text *binary,
                               const struct format **binary_format);

/// Some drivers read their variables only as they are loaded, so call this before.
anydsl_status_t opencl_remember_environment(void);
void opencl_identify_compiler(const struct format *format, const char *target,
                              struct text *identity);
