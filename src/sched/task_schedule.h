// A copy of the part of a task graph that one root reaches, in a form that is quick to run. Once
// filled it never changes, so executions share it, and the graph may change or go while they run.
#pragma once

#include <anydsl_runtime.h>

/// A plain record.
struct task_step {
    Closure closure;
    uint32_t predecessors;   // How many it has.
    uint32_t successors_end; // In `successors`, where its own follow those of the step before.
};

struct task_order {
    struct task_step *steps; // The root first, and each after its predecessors.
    uint32_t *successors;    // Indices of steps.
};

struct task_schedule;

/// Has one reference, and a zeroed order for the caller to fill. NULL without memory.
struct task_schedule *task_schedule_create(uint32_t step_count, uint32_t edge_count);
struct task_order task_schedule_order(const struct task_schedule *schedule);
struct task_schedule *task_schedule_retain(struct task_schedule *schedule);
void task_schedule_release(struct task_schedule *schedule);

/// Runs all steps, on the pool. Many threads may run one schedule at once.
anydsl_status_t task_schedule_run(const struct task_schedule *schedule);
