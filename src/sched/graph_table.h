// Task graphs, by id. Graphs and tasks share one series of ids, so one is never taken for the
// other. Ids are written only on success.
#pragma once

#include <anydsl_runtime.h>

anydsl_status_t graph_create(int32_t *graph_id);
anydsl_status_t graph_add_task(int32_t graph_id, Closure closure, int32_t *task_id);
anydsl_status_t graph_add_edge(int32_t from_id, int32_t to_id);

/// Runs what the root reaches at this moment, and returns when that is done. Meanwhile the graph
/// may be changed, executed again or destroyed. With a cycle in reach, nothing runs.
anydsl_status_t graph_execute(int32_t graph_id, int32_t root_id);

anydsl_status_t graph_destroy(int32_t graph_id);
