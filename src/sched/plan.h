// The tasks and edges of a graph, and the order in which one root runs them.
//
// A graph shares its plan with the executions in flight. Nobody changes a shared plan: the graph
// takes a copy first.
#pragma once

#include <anydsl_runtime.h>

#include <stdatomic.h>

#define NO_EDGE UINT32_MAX
#define NO_TASK UINT32_MAX

struct task {
    Closure closure;
    int32_t id;
    uint32_t last_edge;
};

/// The edges that leave one task form a ring, in the order of their creation.
struct edge {
    uint32_t to, next;
};

struct plan {
    atomic_uint references;
    struct task *tasks;
    struct edge *edges;
    uint32_t task_count, task_capacity, edge_count, edge_capacity;

    uint32_t root;          // `NO_TASK` while the fields below are out of date.
    uint32_t *predecessors; // For each task, the edges to it from tasks that the root reaches.
    uint32_t *order; // Those tasks, each after its predecessors. Part of `predecessors`' block.
    uint32_t order_count;
};

static inline uint32_t plan_first_edge(const struct plan *plan, uint32_t task)
{
    uint32_t last = plan->tasks[task].last_edge;
    return last == NO_EDGE ? NO_EDGE : plan->edges[last].next;
}

static inline uint32_t plan_next_edge(const struct plan *plan, uint32_t task, uint32_t edge)
{
    return edge == plan->tasks[task].last_edge ? NO_EDGE : plan->edges[edge].next;
}

/// Each gives a plan with one reference, or NULL without memory.
struct plan *plan_create(void);
struct plan *plan_copy(const struct plan *plan);

void plan_release(struct plan *plan);

anydsl_status_t plan_add_task(struct plan *plan, Closure closure, int32_t id);
anydsl_status_t plan_add_edge(struct plan *plan, uint32_t from, uint32_t to);

/// Works out what `root` runs. Fails if it reaches a cycle.
anydsl_status_t plan_set_root(struct plan *plan, uint32_t root);

/// Runs what the root reaches, on the pool. Many threads may run one plan at once.
anydsl_status_t plan_run(const struct plan *plan);
