// The tasks and edges of one graph. Tasks are numbered from 0. The user locks it.
#pragma once

#include "sched/task_schedule.h"

struct task {
    Closure closure;
    int32_t id;
    uint32_t last_edge;
    uint32_t visit, link; // The state of a search.
};

/// The edges that leave one task form a ring, in the order of their creation.
struct edge {
    uint32_t to, next;
};

/// Starts zeroed. The fields are private to this file and task_graph.c.
struct task_graph {
    struct task *tasks;
    struct edge *edges;
    uint32_t task_count, task_capacity, edge_count, edge_capacity;
    struct task_schedule *schedule; // The latest, or NULL if an edge has been added since.
    uint32_t schedule_root;
};

/// `id` is what the user calls the task.
anydsl_status_t task_graph_add_task(struct task_graph *graph, Closure closure, int32_t id);
anydsl_status_t task_graph_add_edge(struct task_graph *graph, uint32_t from, uint32_t to);
void task_graph_free(struct task_graph *graph);

/// The schedule of what `root` reaches, for the caller to release. Fails if that has a cycle.
anydsl_status_t task_graph_schedule(struct task_graph *graph, uint32_t root,
                                    struct task_schedule **schedule);

static inline uint32_t task_graph_size(const struct task_graph *graph)
{
    return graph->task_count;
}

static inline int32_t task_graph_id_of(const struct task_graph *graph, uint32_t task)
{
    return graph->tasks[task].id;
}
