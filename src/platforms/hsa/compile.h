// LLVM IR or OpenCL C to a code object: clang links in what it needs of ROCm's device libraries,
// and lld makes the shared ELF file. Nothing here needs a driver or a device.
#pragma once

#include "platforms/platform.h"

enum { ROCR_FORMAT_HSACO, ROCR_FORMAT_GCN, ROCR_FORMAT_AMDGPU, ROCR_FORMAT_CL };
extern const struct format rocr_formats[];

anydsl_status_t rocr_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **binary_format);
void rocr_identify_compiler(const struct format *format, const char *target, struct text *identity);
