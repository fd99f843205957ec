#include "platforms/cuda/launch.h"

#include "os/fork.h"
#include "platforms/cuda/module.h"
#include "platforms/cuda/queue.h"

#include <stdlib.h>

static anydsl_status_t launch_on(CUstream stream, const struct launch *launch)
{
    CUfunction function = NULL;
    TRY(cuda_prepare_function(launch, &function));
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;
    return CU(LaunchKernel, function, grid[0] / block[0], grid[1] / block[1], grid[2] / block[2],
              block[0], block[1], block[2], launch->shared_bytes, stream, launch->values, NULL);
}

static anydsl_status_t launch_opencl_c(struct cuda_queue *queue, const struct signature *signature,
                                       struct launch launch)
{
    if (cuda_adapt_launch(signature, &launch))
        TRY(cuda_upload_structs(signature, queue->stream, &queue->structs, &launch));
    return launch_on(queue->stream, &launch);
}

anydsl_status_t cuda_launch(void *handle, const struct launch *launch)
{
    struct cuda_queue *queue = handle;
    const struct signature *signature = cuda_opencl_c_signature(launch);
    TRY(cuda_enter(queue->device));
    return cuda_leave(signature ? launch_opencl_c(queue, signature, *launch)
                                : launch_on(queue->stream, launch));
}

// ---- Graphs -------------------------------------------------------------------------------------

struct graph {
    CUgraphExec executable;
    struct work_lock lock; // The driver takes one call at a time on a graph.
};

static anydsl_status_t add_chain(CUgraph graph, const struct launch *const *launches,
                                 uint32_t count)
{
    CUgraphNode previous = NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct launch launch = *launches[i];
        const struct signature *signature = cuda_opencl_c_signature(&launch);
        if (signature && cuda_adapt_launch(signature, &launch))
            return fail(ANYDSL_UNSUPPORTED, "a graph cannot pass a struct for a pointer");
        const uint32_t *grid = launch.grid;
        const uint32_t *block = launch.block;
        CUDA_KERNEL_NODE_PARAMS_v1 kernel = {.gridDimX = grid[0] / block[0],
                                             .gridDimY = grid[1] / block[1],
                                             .gridDimZ = grid[2] / block[2],
                                             .blockDimX = block[0],
                                             .blockDimY = block[1],
                                             .blockDimZ = block[2],
                                             .sharedMemBytes = launch.shared_bytes,
                                             .kernelParams = launch.values};
        CUgraphNode node = NULL;
        TRY(cuda_prepare_function(&launch, &kernel.func));
        TRY(CU(GraphAddKernelNode, &node, graph, i > 0 ? &previous : NULL, i > 0, &kernel));
        previous = node;
    }
    return ANYDSL_OK;
}

static anydsl_status_t instantiate(const struct launch *const *launches, uint32_t count,
                                   CUgraphExec *executable)
{
    CUgraph graph = NULL;
    TRY(CU(GraphCreate, &graph, 0));
    anydsl_status_t status = add_chain(graph, launches, count);
    if (status == ANYDSL_OK)
        status = CU(GraphInstantiateWithFlags, executable, graph, 0);
    cu.GraphDestroy(graph);
    return status;
}

anydsl_status_t cuda_graph_build(void *device, const struct launch *const *launches, uint32_t count,
                                 void **out)
{
    if (!cu.GraphInstantiateWithFlags)
        return fail(ANYDSL_UNSUPPORTED, "graphs need a driver for CUDA 11.4");
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return fail_memory();
    anydsl_status_t status = cuda_enter(device);
    if (status == ANYDSL_OK)
        status = cuda_leave(CAPTURE_SAFE(instantiate(launches, count, &graph->executable)));
    if (status == ANYDSL_OK)
        *out = graph;
    else
        free(graph);
    return status;
}

anydsl_status_t cuda_graph_run(void *queue, void *handle)
{
    const struct cuda_queue *target = queue;
    struct graph *graph = handle;
    TRY(cuda_enter(target->device));
    work_lock(&graph->lock);
    anydsl_status_t status = CU(GraphLaunch, graph->executable, target->stream);
    work_unlock(&graph->lock);
    return cuda_leave(status);
}

void cuda_graph_drop(void *device, void *handle)
{
    struct graph *graph = handle;
    if (cuda_enter(device) == ANYDSL_OK)
        cuda_leave(CAPTURE_SAFE(CU(GraphExecDestroy, graph->executable)));
    free(graph);
}
