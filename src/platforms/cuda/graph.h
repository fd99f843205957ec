// CUDA graphs: a chain of launches and copies that one call of the driver queues.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_graph_build(void *device, const struct graph_node *nodes, uint32_t count,
                                 void **out);
anydsl_status_t cuda_graph_update(void *device, void *handle, uint32_t node,
                                  const struct launch *launch);
anydsl_status_t cuda_graph_run(void *queue, void *handle);
void cuda_graph_drop(void *device, void *handle);
