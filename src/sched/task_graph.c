#include "sched/task_graph.h"

#include "base/error.h"

#include <stdlib.h>

#define MAX_EDGES (UINT32_C(1) << 31)
#define NO_EDGE UINT32_MAX
#define NO_TASK UINT32_MAX

enum { FIRST_CAPACITY = 2 }; // A program may keep very many small graphs.

// A search keeps its state in the tasks, so that it touches only those that it reaches:
//
//     The task is          `visit`                                    `link`
//     not reached          UNSEEN
//     on the search path   the next edge to follow, or NO_EDGE        the task before it
//     finished             FINISHED + the number finished before it   the last of those
//
// In the end, the links from the root list all that it reaches, each before its successors.
#define UNSEEN (UINT32_MAX - 1)
#define FINISHED MAX_EDGES

/// What a search found.
struct reach {
    uint32_t tasks, edges;
    const struct task *cycle_from, *cycle_to; // The first edge that closes a cycle, or NULL.
};

/// Returns `array`, moved if need be, with room for one more element. NULL without memory.
/// `count` is below 2^31.
static inline void *make_room(void *array, uint32_t count, uint32_t *capacity, size_t element_size)
{
    if (count < *capacity)
        return array;
    uint32_t larger = count ? 2 * count : FIRST_CAPACITY;
    array = reallocarray(array, larger, element_size);
    if (array)
        *capacity = larger;
    return array;
}

static void drop_schedule(struct task_graph *graph)
{
    if (graph->schedule)
        task_schedule_release(graph->schedule);
    graph->schedule = NULL;
}

anydsl_status_t task_graph_add_task(struct task_graph *graph, Closure closure, int32_t id)
{
    struct task *tasks =
        make_room(graph->tasks, graph->task_count, &graph->task_capacity, sizeof *tasks);
    if (!tasks)
        return fail_memory();
    graph->tasks = tasks;
    tasks[graph->task_count++] = (struct task){closure, id, NO_EDGE, UNSEEN, NO_TASK};
    return ANYDSL_OK;
}

anydsl_status_t task_graph_add_edge(struct task_graph *graph, uint32_t from, uint32_t to)
{
    if (graph->edge_count == MAX_EDGES)
        return fail(ANYDSL_OUT_OF_MEMORY, "a graph has at most %u edges", MAX_EDGES);
    struct edge *edges =
        make_room(graph->edges, graph->edge_count, &graph->edge_capacity, sizeof *edges);
    if (!edges)
        return fail_memory();
    graph->edges = edges;
    uint32_t added = graph->edge_count++;
    uint32_t last = graph->tasks[from].last_edge;
    edges[added] = (struct edge){to, last == NO_EDGE ? added : edges[last].next};
    if (last != NO_EDGE)
        edges[last].next = added;
    graph->tasks[from].last_edge = added;
    drop_schedule(graph);
    return ANYDSL_OK;
}

void task_graph_free(struct task_graph *graph)
{
    drop_schedule(graph);
    free(graph->tasks);
    free(graph->edges);
}

static uint32_t first_edge(const struct task_graph *graph, uint32_t task)
{
    uint32_t last = graph->tasks[task].last_edge;
    return last == NO_EDGE ? NO_EDGE : graph->edges[last].next;
}

static uint32_t next_edge(const struct task_graph *graph, uint32_t task, uint32_t edge)
{
    return edge == graph->tasks[task].last_edge ? NO_EDGE : graph->edges[edge].next;
}

static bool is_finished(const struct task *task)
{
    return task->visit >= FINISHED && task->visit < UNSEEN;
}

/// Depth first, and without recursion since a chain may be millions long.
static struct reach search(struct task_graph *graph, uint32_t root)
{
    struct reach reach = {0};
    uint32_t last_finished = NO_TASK;
    graph->tasks[root].visit = first_edge(graph, root);
    graph->tasks[root].link = NO_TASK;
    for (uint32_t at = root; at != NO_TASK;) {
        struct task *task = &graph->tasks[at];
        const uint32_t edge = task->visit;
        if (edge == NO_EDGE) {
            const uint32_t before = task->link;
            task->visit = FINISHED + reach.tasks++;
            task->link = last_finished;
            last_finished = at;
            at = before;
            continue;
        }
        reach.edges++;
        task->visit = next_edge(graph, at, edge);
        const uint32_t to = graph->edges[edge].to;
        struct task *next = &graph->tasks[to];
        if (next->visit == UNSEEN) {
            next->visit = first_edge(graph, to);
            next->link = at;
            at = to;
        } else if (!is_finished(next) && !reach.cycle_from) {
            reach.cycle_from = task;
            reach.cycle_to = next;
        }
    }
    return reach;
}

/// Copies what the search found into the graph's new schedule, and clears the search's state.
static void fill(struct task_graph *graph, uint32_t root, uint32_t step_count)
{
    struct task *tasks = graph->tasks;
    const struct task_order order = task_schedule_order(graph->schedule);
    struct task_step *step = order.steps;
    uint32_t edges = 0;
    for (uint32_t at = root; at != NO_TASK; at = tasks[at].link, step++) {
        for (uint32_t edge = first_edge(graph, at); edge != NO_EDGE;
             edge = next_edge(graph, at, edge)) {
            const uint32_t finished_earlier = tasks[graph->edges[edge].to].visit - FINISHED;
            const uint32_t next = step_count - 1 - finished_earlier;
            order.successors[edges++] = next;
            order.steps[next].predecessors++;
        }
        step->closure = tasks[at].closure;
        step->successors_end = edges;
        tasks[at].visit = UNSEEN;
    }
}

static anydsl_status_t make_schedule(struct task_graph *graph, uint32_t root)
{
    const struct reach reach = search(graph, root);
    drop_schedule(graph);
    graph->schedule = reach.cycle_from ? NULL : task_schedule_create(reach.tasks, reach.edges);
    graph->schedule_root = root;
    if (graph->schedule) {
        fill(graph, root, reach.tasks);
        return ANYDSL_OK;
    }
    for (uint32_t at = root; at != NO_TASK; at = graph->tasks[at].link)
        graph->tasks[at].visit = UNSEEN;
    if (!reach.cycle_from)
        return fail_memory();
    return fail(ANYDSL_INVALID_ARGUMENT, "the edge from task %d to task %d closes a cycle",
                reach.cycle_from->id, reach.cycle_to->id);
}

anydsl_status_t task_graph_schedule(struct task_graph *graph, uint32_t root,
                                    struct task_schedule **schedule)
{
    if (!graph->schedule || graph->schedule_root != root)
        TRY(make_schedule(graph, root));
    *schedule = task_schedule_retain(graph->schedule);
    return ANYDSL_OK;
}
