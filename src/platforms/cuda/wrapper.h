// One CUDA C++ kernel that calls others. They become device functions that are never inlined, so
// that neither NVRTC nor ptxas contracts or folds arithmetic across them.
#pragma once

#include "platforms/platform.h"

extern const struct dialect cuda_dialect;

anydsl_status_t cuda_write_wrapper(void *device, const struct fused_stage *stages, uint32_t count,
                                   struct text *text);
