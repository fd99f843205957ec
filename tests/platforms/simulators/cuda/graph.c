// Graphs whose nodes form one chain.
#include "platforms/simulators/cuda/state.h"

#include <stdlib.h>
#include <string.h>

// The ABI of CUDA 10, which cuda.h hides behind a macro.
#undef cuGraphAddKernelNode
__attribute__((visibility("default"))) CUresult
cuGraphAddKernelNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
                     const CUDA_KERNEL_NODE_PARAMS_v1 *);
#undef cuGraphExecKernelNodeSetParams
__attribute__((visibility("default"))) CUresult
cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v1 *);

struct node {
    struct node *next;
    struct command *command;
    size_t size;
    CUfunction function;         // NULL for a copy.
    const struct node *original; // In an instance.
};

/// Also an instance of one.
struct graph {
    struct context *context;
    struct node *first, *last;
    struct point *previous_run;
    CUgraph original;
};

static struct command *copy_command(const struct node *node)
{
    return memcpy(sim_allocate(node->size), node->command, node->size);
}

static CUgraphNode add_node(struct graph *graph, struct node added)
{
    struct node *node = sim_allocate(sizeof *node);
    *node = added;
    *(graph->last ? &graph->last->next : &graph->first) = node;
    graph->last = node;
    return (CUgraphNode)node;
}

static struct graph *create(struct context *context)
{
    struct graph *graph = sim_allocate(sizeof *graph);
    *graph = (struct graph){.context = context};
    context->census.graphs++;
    return graph;
}

static CUresult graph_of(const struct context *context, enum handle_kind kind, const void *handle,
                         struct graph **graph)
{
    *graph = handle_object(kind, handle);
    if (!*graph)
        return CUDA_ERROR_INVALID_VALUE;
    if ((*graph)->context != context)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "ownership", "the graph is another context's");
    return CUDA_SUCCESS;
}

static CUresult destroy(enum handle_kind kind, const void *handle)
{
    struct graph *graph = handle_object(kind, handle);
    if (!graph)
        return CUDA_ERROR_INVALID_VALUE;
    handle_destroy(handle);
    for (struct node *node = graph->first, *next = NULL; node; node = next) {
        next = node->next;
        free(node->command);
        free(node);
    }
    if (graph->previous_run)
        point_release(graph->previous_run);
    graph->context->census.graphs--;
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *handle, unsigned flags)
{
    ENTER_CONTEXT();
    if (flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    *handle = handle_create(HANDLE_GRAPH, create(context));
    return CUDA_SUCCESS;
}

/// Finds a graph whose last node is the one dependency.
static CUresult chain_of(const struct context *context, CUgraph handle,
                         const CUgraphNode *dependencies, size_t count, struct graph **graph)
{
    REQUIRE(graph_of(context, HANDLE_GRAPH, handle, graph));
    const struct node *last = (*graph)->last;
    if (count != (last != NULL) || (count > 0 && *dependencies != (CUgraphNode)last))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "a graph that is not a chain");
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel)
{
    ENTER_CONTEXT();
    struct graph *graph = NULL;
    struct node added = {.function = kernel->func};
    REQUIRE(chain_of(context, handle, dependencies, count, &graph));
    REQUIRE(kernel_command(context, kernel, &added.command, &added.size));
    *node = add_node(graph, added);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies,
                              size_t count, const CUDA_MEMCPY3D *rows, CUcontext runner)
{
    ENTER_CONTEXT();
    struct graph *graph = NULL;
    struct node added = {0};
    REQUIRE(runner ? chain_of(context, handle, dependencies, count, &graph)
                   : CUDA_ERROR_INVALID_VALUE);
    REQUIRE(memcpy_command(rows, &added.command, &added.size));
    *node = add_node(graph, added);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph handle, const CUgraphNode *dependencies,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *set, CUcontext runner)
{
    ENTER_CONTEXT();
    struct graph *graph = NULL;
    struct node added = {0};
    REQUIRE(runner ? chain_of(context, handle, dependencies, count, &graph)
                   : CUDA_ERROR_INVALID_VALUE);
    REQUIRE(memset_command(context, set, &added.command, &added.size));
    *node = add_node(graph, added);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *result, CUgraph handle, unsigned long long flags)
{
    ENTER_CONTEXT();
    struct graph *graph = NULL;
    REQUIRE(graph_of(context, HANDLE_GRAPH, handle, &graph));
    if (flags != 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "graph flags %llu", flags);
    struct graph *instance = create(context);
    instance->original = handle;
    context->census.graph_instantiations++;
    for (const struct node *node = graph->first; node; node = node->next)
        add_node(instance,
                 (struct node){NULL, copy_command(node), node->size, node->function, node});
    *result = handle_create(HANDLE_GRAPH_INSTANCE, instance);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec handle, CUgraphNode original,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *kernel)
{
    ENTER_CONTEXT();
    struct graph *instance = NULL;
    REQUIRE(graph_of(context, HANDLE_GRAPH_INSTANCE, handle, &instance));
    if (!handle_object(HANDLE_GRAPH, instance->original))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "ownership", "the node went with its graph");
    struct node *node = instance->first;
    while (node && (CUgraphNode)node->original != original)
        node = node->next;
    if (!node || !node->function)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "ownership", "the instance has no such kernel");
    struct command *command = NULL;
    REQUIRE(kernel_command(context, kernel, &command, &node->size));
    free(node->command);
    node->command = command;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle)
{
    ENTER_CONTEXT();
    struct graph *instance = NULL;
    struct stream *stream = NULL;
    REQUIRE(graph_of(context, HANDLE_GRAPH_INSTANCE, handle, &instance));
    REQUIRE(stream_of(context, stream_handle, &stream));
    // An instance never runs beside itself.
    if (instance->previous_run) {
        stream_wait(stream, instance->previous_run);
        point_release(instance->previous_run);
    }
    for (const struct node *node = instance->first; node; node = node->next)
        stream_submit(stream, copy_command(node));
    instance->previous_run = stream_point(stream);
    context->census.graph_launches++;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle)
{
    ENTER_DRIVER();
    return destroy(HANDLE_GRAPH, handle);
}

CUresult cuGraphExecDestroy(CUgraphExec handle)
{
    ENTER_DRIVER();
    return destroy(HANDLE_GRAPH_INSTANCE, handle);
}
