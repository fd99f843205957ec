// LLVM IR to a code object: clang links in what the IR needs of ROCm's device libraries, and lld
// makes the shared ELF file. Nothing here needs a driver or a device.
#pragma once

#include "platforms/platform.h"

enum { ROCR_FORMAT_HSACO, ROCR_FORMAT_GCN, ROCR_FORMAT_AMDGPU };
extern const struct format rocr_formats[];

anydsl_status_t rocr_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **binary_format);
void rocr_identify_compiler(const struct format *format, const char *target, struct text *identity);
