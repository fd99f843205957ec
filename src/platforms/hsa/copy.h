// Copies and fills, which bypass the rings. ROCr gets one only when it can start at once: it has a
// few small queues for all copies of a GPU and for loading code, and spins for as long as one is
// full.
#pragma once

#include "platforms/platform.h"

anydsl_status_t rocr_copy_start(void *handle, const struct copy *copy, void **pending);
anydsl_status_t rocr_copy_finish(void *pending);
anydsl_status_t rocr_copy_reserve(void *handle, const struct copy *copy, void **turn, void **place);
void rocr_copy_release(void *device, void *place, anydsl_status_t outcome);
