#pragma once

#include "platforms/platform.h"

extern const struct dialect opencl_dialect;
anydsl_status_t opencl_write_wrapper(void *device, const struct fused_stage *stages, uint32_t count,
                                     struct text *text);
