#include "peers/peers.h"

#include <deque>
#include <tbb/flow_graph.h>
#include <tbb/parallel_for.h>

namespace flow = tbb::flow;

namespace
{

template <typename Partitioner>
void run_loop(int32_t count, int32_t grain, loop_body body, void *context)
{
    using range = tbb::blocked_range<int32_t>;
    tbb::parallel_for(
        range(0, count, grain),
        [=](const range &piece) { body(context, piece.begin(), piece.end()); }, Partitioner());
}

struct flow_graph {
    flow::graph graph;
    std::deque<flow::continue_node<flow::continue_msg>> nodes;
};

} // namespace

void tbb_auto(int32_t count, int32_t grain, loop_body body, void *context)
{
    run_loop<tbb::auto_partitioner>(count, grain, body, context);
}

void tbb_static(int32_t count, int32_t grain, loop_body body, void *context)
{
    run_loop<tbb::static_partitioner>(count, grain, body, context);
}

void *tbb_graph_build(const graph_shape *shape)
{
    auto *built = new flow_graph;
    auto body = shape->body;
    for (uint64_t task = 0; task < shape->task_count; task++)
        built->nodes.emplace_back(built->graph, [=](const flow::continue_msg &) { body(task); });
    for (uint32_t i = 0; i < shape->edge_count; i++)
        flow::make_edge(built->nodes[shape->edges[i][0]], built->nodes[shape->edges[i][1]]);
    return built;
}

void tbb_graph_run(void *graph)
{
    auto *built = static_cast<flow_graph *>(graph);
    built->nodes.front().try_put(flow::continue_msg());
    built->graph.wait_for_all();
}

void tbb_graph_destroy(void *graph)
{
    delete static_cast<flow_graph *>(graph);
}
