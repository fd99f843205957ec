#include "sched/graph_table.h"

#include "base/error.h"
#include "base/handle_table.h"
#include "os/fork.h"
#include "sched/nesting.h"
#include "sched/task_graph.h"

#include <stdlib.h>

// In place of a task's index, in the id of the graph itself.
#define WHOLE_GRAPH UINT32_MAX

struct task_place {
    struct task_graph *graph;
    uint32_t index;
};

// Guards the ids and every graph. No task runs under it.
static struct leaf_lock lock;
static struct handle_table ids = {
    .what = "graphs and tasks", .limit = 1 << 29, .first = 1, .last = INT32_MAX};

static inline anydsl_status_t find_graph(int32_t id, struct task_graph **graph)
{
    const struct handle_entry *entry = handle_find(&ids, (uint32_t)id);
    if (!entry)
        return fail(ANYDSL_INVALID_HANDLE, "graph id %d is unknown or destroyed", id);
    if (entry->part != WHOLE_GRAPH)
        return fail(ANYDSL_INVALID_HANDLE, "id %d names a task, not a graph", id);
    *graph = entry->object;
    return ANYDSL_OK;
}

static inline anydsl_status_t find_task(int32_t id, struct task_place *task)
{
    const struct handle_entry *entry = handle_find(&ids, (uint32_t)id);
    if (!entry)
        return fail(ANYDSL_INVALID_HANDLE, "task id %d is unknown or its graph is destroyed", id);
    if (entry->part == WHOLE_GRAPH)
        return fail(ANYDSL_INVALID_HANDLE, "id %d names a graph, not a task", id);
    *task = (struct task_place){entry->object, entry->part};
    return ANYDSL_OK;
}

static anydsl_status_t unlock_with(anydsl_status_t status)
{
    leaf_unlock(&lock);
    return status;
}

anydsl_status_t graph_create(int32_t *graph_id)
{
    struct task_graph *graph = malloc(sizeof *graph); // `calloc` passes over the thread's cache.
    if (!graph)
        return fail_memory();
    *graph = (struct task_graph){0};
    uint64_t id = 0;
    leaf_lock(&lock);
    anydsl_status_t status = unlock_with(handle_add(&ids, graph, WHOLE_GRAPH, &id));
    if (status == ANYDSL_OK)
        *graph_id = (int32_t)id;
    else
        free(graph);
    return status;
}

static anydsl_status_t add_task(int32_t graph_id, Closure closure, int32_t *task_id)
{
    struct task_graph *graph = NULL;
    uint64_t id = 0;
    TRY(find_graph(graph_id, &graph));
    TRY(handle_add(&ids, graph, task_graph_size(graph), &id));
    anydsl_status_t status = task_graph_add_task(graph, closure, (int32_t)id);
    if (status == ANYDSL_OK)
        *task_id = (int32_t)id;
    else
        handle_remove(&ids, id);
    return status;
}

anydsl_status_t graph_add_task(int32_t graph_id, Closure closure, int32_t *task_id)
{
    leaf_lock(&lock);
    return unlock_with(add_task(graph_id, closure, task_id));
}

static anydsl_status_t add_edge(int32_t from_id, int32_t to_id)
{
    struct task_place from;
    struct task_place to;
    TRY(find_task(from_id, &from));
    TRY(find_task(to_id, &to));
    if (from.graph != to.graph)
        return fail(ANYDSL_INVALID_ARGUMENT, "tasks %d and %d belong to different graphs", from_id,
                    to_id);
    return task_graph_add_edge(from.graph, from.index, to.index);
}

anydsl_status_t graph_add_edge(int32_t from_id, int32_t to_id)
{
    leaf_lock(&lock);
    return unlock_with(add_edge(from_id, to_id));
}

static anydsl_status_t find_schedule(int32_t graph_id, int32_t root_id,
                                     struct task_schedule **schedule)
{
    struct task_graph *graph = NULL;
    struct task_place root;
    TRY(find_graph(graph_id, &graph));
    TRY(find_task(root_id, &root));
    if (root.graph != graph)
        return fail(ANYDSL_INVALID_ARGUMENT, "task %d does not belong to graph %d", root_id,
                    graph_id);
    return task_graph_schedule(graph, root.index, schedule);
}

static anydsl_status_t run_schedule(void *schedule)
{
    return task_schedule_run(schedule);
}

anydsl_status_t graph_execute(int32_t graph_id, int32_t root_id)
{
    struct task_schedule *schedule = NULL;
    leaf_lock(&lock);
    TRY(unlock_with(find_schedule(graph_id, root_id, &schedule)));
    const anydsl_status_t status = nesting_run(run_schedule, schedule);
    task_schedule_release(schedule);
    return status;
}

static anydsl_status_t destroy(int32_t graph_id)
{
    struct task_graph *graph = NULL;
    TRY(find_graph(graph_id, &graph));
    for (uint32_t i = 0, size = task_graph_size(graph); i < size; i++)
        handle_remove(&ids, (uint32_t)task_graph_id_of(graph, i));
    handle_remove(&ids, (uint32_t)graph_id);
    task_graph_free(graph);
    free(graph);
    return ANYDSL_OK;
}

anydsl_status_t graph_destroy(int32_t graph_id)
{
    leaf_lock(&lock);
    return unlock_with(destroy(graph_id));
}
