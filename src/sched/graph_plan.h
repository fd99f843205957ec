// A task graph as it is built, and the unchanging plan by which a part of it is run.
#pragma once

#include <anydsl_runtime.h>

#include <stdatomic.h>

#define NO_EDGE UINT32_MAX

struct task {
    Closure closure;
    int32_t id;
    uint32_t last_edge; // The newest that leaves this task.
};

struct edge {
    uint32_t to;
    uint32_t previous; // The next older one that leaves the same task.
};

struct graph {
    struct task *tasks;
    struct edge *edges;
    uint32_t task_count, task_capacity, edge_count, edge_capacity;
    struct plan *plan; // Of the latest execution, until an edge is added.
};

/// A step's successors end where those of the next step begin.
struct step {
    Closure closure;
    uint32_t first_successor;
    uint32_t predecessors;
};

/// The tasks that one root reaches, in an order that respects the edges. The root is step 0.
struct plan {
    atomic_uint references;
    uint32_t root; // Its index in the graph.
    uint32_t step_count;
    uint32_t *successors;
    struct step steps[]; // One more than `step_count`, to end the last one's successors.
};

/// Makes a plan with one reference. Fails if the root reaches a cycle.
anydsl_status_t plan_create(const struct graph *graph, uint32_t root, struct plan **created);

/// Takes NULL.
void plan_release(struct plan *plan);

/// Runs every step after its predecessors, on the pool. Many threads may run one plan at once.
anydsl_status_t plan_run(const struct plan *plan);
