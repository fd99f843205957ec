#include "sched/graph_plan.h"

#include "base/error.h"

/// What the search knows of one task. Starts zeroed.
struct visit {
    enum { UNSEEN, ON_PATH, FINISHED } state;
    uint32_t next_edge;
    uint32_t predecessors;
    union {
        uint32_t came_from;   // While on the path.
        uint32_t finished_as; // Then: how many tasks finished before it.
    };
};

/// A depth-first search, without recursion since a chain may be millions long. A task finishes
/// after all its successors, so the reverse of that order respects the edges.
static anydsl_status_t search(const struct graph *graph, uint32_t root, struct visit *visits,
                              uint32_t *finished, uint32_t *task_count, uint32_t *edge_count)
{
    visits[root] = (struct visit){.state = ON_PATH, .next_edge = graph->tasks[root].last_edge};
    for (uint32_t task = root; visits[root].state != FINISHED;) {
        struct visit *visit = &visits[task];
        if (visit->next_edge == NO_EDGE) {
            finished[*task_count] = task;
            task = visit->came_from;
            visit->state = FINISHED;
            visit->finished_as = (*task_count)++;
            continue;
        }
        struct edge edge = graph->edges[visit->next_edge];
        struct visit *successor = &visits[edge.to];
        if (successor->state == ON_PATH)
            return fail(ANYDSL_INVALID_ARGUMENT, "the edge from task %d to task %d closes a cycle",
                        graph->tasks[task].id, graph->tasks[edge.to].id);
        visit->next_edge = edge.previous;
        successor->predecessors++;
        ++*edge_count;
        if (successor->state == UNSEEN) {
            successor->state = ON_PATH;
            successor->next_edge = graph->tasks[edge.to].last_edge;
            successor->came_from = task;
            task = edge.to;
        }
    }
    return ANYDSL_OK;
}

static anydsl_status_t lay_out(const struct graph *graph, uint32_t root, struct visit *visits,
                               uint32_t *finished, struct plan **created)
{
    uint32_t count = 0;
    uint32_t edge_count = 0;
    TRY(search(graph, root, visits, finished, &count, &edge_count));
    // No larger than the graph's own arrays plus one step, so the size cannot overflow.
    struct plan *plan = malloc(sizeof *plan + ((size_t)count + 1) * sizeof(struct step) +
                               edge_count * sizeof(uint32_t));
    if (!plan)
        return fail_memory();
    atomic_init(&plan->references, 1);
    plan->root = root;
    plan->step_count = count;
    plan->successors = (uint32_t *)&plan->steps[count + 1];

    // Filled from the back, which puts each step's successors in the order of their creation.
    plan->steps[count] = (struct step){.first_successor = edge_count};
    for (uint32_t i = 0; i < count; i++) {
        const struct task *task = &graph->tasks[finished[i]];
        for (uint32_t edge = task->last_edge; edge != NO_EDGE; edge = graph->edges[edge].previous)
            plan->successors[--edge_count] = count - 1 - visits[graph->edges[edge].to].finished_as;
        plan->steps[count - 1 - i] =
            (struct step){task->closure, edge_count, visits[finished[i]].predecessors};
    }
    *created = plan;
    return ANYDSL_OK;
}

anydsl_status_t plan_create(const struct graph *graph, uint32_t root, struct plan **created)
{
    struct visit *visits = calloc(graph->task_count, sizeof *visits);
    uint32_t *finished = calloc(graph->task_count, sizeof *finished);
    anydsl_status_t status =
        visits && finished ? lay_out(graph, root, visits, finished, created) : fail_memory();
    free(visits);
    free(finished);
    return status;
}

void plan_release(struct plan *plan)
{
    if (plan && atomic_fetch_sub(&plan->references, 1) == 1)
        free(plan);
}
