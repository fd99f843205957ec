// Compiling for NVIDIA GPUs. Nothing here needs a driver or a device.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **format);
void cuda_identify_compiler(const struct format *format, const char *target, struct text *identity);
bool cuda_runs(const char *own, const struct format *format, const char *target);
