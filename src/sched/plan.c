#include "sched/plan.h"

#include "base/error.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

struct plan *plan_create(void)
{
    struct plan *plan = malloc(sizeof *plan);
    if (plan)
        *plan = (struct plan){.references = 1, .root = NO_TASK};
    return plan;
}

/// NULL only without memory, even if the array is empty.
static void *copy_array(const void *array, uint32_t count, size_t element_size)
{
    void *copy = calloc((size_t)count + 1, element_size);
    return copy && count > 0 ? memcpy(copy, array, count * element_size) : copy;
}

struct plan *plan_copy(const struct plan *plan)
{
    struct plan *copy = plan_create();
    if (!copy)
        return NULL;
    copy->task_count = copy->task_capacity = plan->task_count;
    copy->edge_count = copy->edge_capacity = plan->edge_count;
    copy->tasks = copy_array(plan->tasks, plan->task_count, sizeof *plan->tasks);
    copy->edges = copy_array(plan->edges, plan->edge_count, sizeof *plan->edges);
    if (copy->tasks && copy->edges)
        return copy;
    plan_release(copy);
    return NULL;
}

void plan_release(struct plan *plan)
{
    if (atomic_fetch_sub(&plan->references, 1) != 1)
        return;
    free(plan->tasks);
    free(plan->edges);
    free(plan->predecessors);
    free(plan);
}

/// Returns `array`, moved if need be, with room for one more element. NULL if there is none.
static inline void *make_room(void *array, uint32_t count, uint32_t *capacity, size_t element_size)
{
    if (count < *capacity)
        return array;
    if (count >= UINT32_MAX / 2)
        return NULL;
    uint32_t larger = count ? 2 * count : FIRST_CAPACITY;
    array = reallocarray(array, larger, element_size);
    if (array)
        *capacity = larger;
    return array;
}

anydsl_status_t plan_add_task(struct plan *plan, Closure closure, int32_t id)
{
    struct task *tasks =
        make_room(plan->tasks, plan->task_count, &plan->task_capacity, sizeof *tasks);
    if (!tasks)
        return fail_memory();
    plan->tasks = tasks;
    tasks[plan->task_count++] = (struct task){closure, id, NO_EDGE};
    return ANYDSL_OK;
}

anydsl_status_t plan_add_edge(struct plan *plan, uint32_t from, uint32_t to)
{
    struct edge *edges =
        make_room(plan->edges, plan->edge_count, &plan->edge_capacity, sizeof *edges);
    if (!edges)
        return fail_memory();
    plan->edges = edges;
    uint32_t added = plan->edge_count++;
    uint32_t last = plan->tasks[from].last_edge;
    edges[added] = (struct edge){to, last == NO_EDGE ? added : edges[last].next};
    if (last != NO_EDGE)
        edges[last].next = added;
    plan->tasks[from].last_edge = added;
    plan->root = NO_TASK;
    return ANYDSL_OK;
}

/// A depth-first search, without recursion since a chain may be millions long. `cursors` holds the
/// next edge to follow from each task on the path. That path grows from the front of `order`.
/// Finished tasks fill it from the back, and so come to stand before all their successors.
static anydsl_status_t search(struct plan *plan, uint32_t root, uint32_t *order, uint32_t *cursors)
{
    const uint32_t finished = NO_EDGE - 1;
    uint32_t first_finished = plan->task_count;
    order[0] = root;
    cursors[root] = plan_first_edge(plan, root);
    for (uint32_t depth = 1; depth > 0;) {
        uint32_t task = order[depth - 1];
        uint32_t edge = cursors[task];
        if (edge == NO_EDGE) {
            cursors[task] = finished;
            order[--first_finished] = task;
            depth--;
            continue;
        }
        cursors[task] = plan_next_edge(plan, task, edge);
        uint32_t to = plan->edges[edge].to;
        if (plan->predecessors[to]++ == 0 && to != root) {
            order[depth++] = to;
            cursors[to] = plan_first_edge(plan, to);
        } else if (cursors[to] != finished) {
            return fail(ANYDSL_INVALID_ARGUMENT, "the edge from task %d to task %d closes a cycle",
                        plan->tasks[task].id, plan->tasks[to].id);
        }
    }
    plan->root = root;
    plan->order = order + first_finished;
    plan->order_count = plan->task_count - first_finished;
    return ANYDSL_OK;
}

anydsl_status_t plan_set_root(struct plan *plan, uint32_t root)
{
    plan->root = NO_TASK;
    free(plan->predecessors);
    plan->predecessors = calloc(plan->task_count, 2 * sizeof *plan->predecessors);
    uint32_t *cursors = calloc(plan->task_count, sizeof *cursors);
    anydsl_status_t status =
        plan->predecessors && cursors
            ? search(plan, root, plan->predecessors + plan->task_count, cursors)
            : fail_memory();
    free(cursors);
    return status;
}
