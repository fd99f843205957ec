// Launching kernels, one by one or as a CUDA graph.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_launch(void *handle, const struct launch *launch);

anydsl_status_t cuda_graph_build(void *device, const struct launch *const *launches, uint32_t count,
                                 void **out);
anydsl_status_t cuda_graph_run(void *queue, void *handle);
void cuda_graph_drop(void *device, void *handle);
