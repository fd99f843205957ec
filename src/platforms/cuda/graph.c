#include "platforms/cuda/graph.h"

#include "os/fork.h"
#include "platforms/cuda/copy.h"
#include "platforms/cuda/module.h"
#include "platforms/cuda/queue.h"

#include <stdlib.h>

struct graph {
    CUgraphExec executable;
    CUgraph original;      // Updates name its nodes, so it stays.
    struct work_lock lock; // The driver takes one call at a time on a graph.
    CUgraphNode nodes[];   // The last that each of core's nodes became.
};

static anydsl_status_t describe_launch(struct launch launch, CUDA_KERNEL_NODE_PARAMS_v1 *kernel)
{
    const struct signature *signature = cuda_opencl_c_signature(&launch);
    if (signature && cuda_adapt_launch(signature, &launch))
        return fail(ANYDSL_UNSUPPORTED, "a graph cannot pass a struct for a pointer");
    const uint32_t *grid = launch.grid;
    const uint32_t *block = launch.block;
    *kernel = (CUDA_KERNEL_NODE_PARAMS_v1){.gridDimX = grid[0] / block[0],
                                           .gridDimY = grid[1] / block[1],
                                           .gridDimZ = grid[2] / block[2],
                                           .blockDimX = block[0],
                                           .blockDimY = block[1],
                                           .blockDimZ = block[2],
                                           .sharedMemBytes = launch.shared_bytes,
                                           .kernelParams = launch.values};
    return cuda_prepare_function(&launch, &kernel->func);
}

/// Adds a node after `*last`, which is NULL at first, and moves that on.
#define ADD_NODE(kind, graph, last, ...)                                                           \
    CU(GraphAdd##kind##Node, last, graph, *(last) ? &(CUgraphNode){*(last)} : NULL,                \
       *(last) != NULL, __VA_ARGS__)

static anydsl_status_t add_node(const struct cuda_device *device, CUgraph graph,
                                struct graph_node node, CUgraphNode *last)
{
    if (node.launch) {
        CUDA_KERNEL_NODE_PARAMS_v1 kernel;
        TRY(describe_launch(*node.launch, &kernel));
        return ADD_NODE(Kernel, graph, last, &kernel);
    }
    if (!copy_is_fill(node.copy)) {
        CUDA_MEMCPY3D rows;
        TRY(cuda_describe_copy(node.copy, &rows));
        return ADD_NODE(Memcpy, graph, last, &rows, device->context);
    }
    CUDA_MEMSET_NODE_PARAMS columns[CUDA_MAX_FILL_COLUMNS];
    uint32_t count = 0;
    TRY(cuda_describe_fill(node.copy, columns, &count));
    for (uint32_t i = 0; i < count; i++)
        TRY(ADD_NODE(Memset, graph, last, &columns[i], device->context));
    return ANYDSL_OK;
}

static anydsl_status_t instantiate(const struct cuda_device *device, struct graph *graph,
                                   const struct graph_node *nodes, uint32_t count)
{
    CUgraphNode last = NULL;
    for (uint32_t i = 0; i < count; i++) {
        TRY(add_node(device, graph->original, nodes[i], &last));
        graph->nodes[i] = last;
    }
    return CU(GraphInstantiateWithFlags, &graph->executable, graph->original, 0);
}

static anydsl_status_t build(const struct cuda_device *device, struct graph *graph,
                             const struct graph_node *nodes, uint32_t count)
{
    TRY(CU(GraphCreate, &graph->original, 0));
    const anydsl_status_t status = instantiate(device, graph, nodes, count);
    if (status != ANYDSL_OK)
        cu.GraphDestroy(graph->original);
    return status;
}

anydsl_status_t cuda_graph_build(void *device, const struct graph_node *nodes, uint32_t count,
                                 void **out)
{
    if (!cu.GraphInstantiateWithFlags)
        return fail(ANYDSL_UNSUPPORTED, "graphs need a driver for CUDA 11.4");
    struct graph *graph = calloc(1, sizeof *graph + count * sizeof(CUgraphNode));
    if (!graph)
        return fail_memory();
    const anydsl_status_t status = IN_CONTEXT(device, build(device, graph, nodes, count));
    if (status == ANYDSL_OK)
        *out = graph;
    else
        free(graph);
    return status;
}

static anydsl_status_t update(struct graph *graph, uint32_t node, const struct launch *launch)
{
    CUDA_KERNEL_NODE_PARAMS_v1 kernel;
    TRY(describe_launch(*launch, &kernel));
    return CU(GraphExecKernelNodeSetParams, graph->executable, graph->nodes[node], &kernel);
}

/// Core updates no graph that another thread may run, so this needs no lock.
anydsl_status_t cuda_graph_update(void *device, void *handle, uint32_t node,
                                  const struct launch *launch)
{
    return IN_CONTEXT(device, update(handle, node, launch));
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

static anydsl_status_t destroy(const struct graph *graph)
{
    cu.GraphDestroy(graph->original);
    return CU(GraphExecDestroy, graph->executable);
}

void cuda_graph_drop(void *device, void *handle)
{
    IN_CONTEXT(device, destroy(handle));
    free(handle);
}
