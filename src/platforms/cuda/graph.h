// Replaying launches as a CUDA graph.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_graph_build(void *device, const struct launch *const *launches, uint32_t count,
                                 void **result);
anydsl_status_t cuda_graph_run(void *queue, void *self);
void cuda_graph_drop(void *device, void *self);
