// Tasks that are ready wait in one queue, whose extent is the range of the job's slot 0. A
// thread goes straight on to one of the tasks that it made ready, so a chain never touches the
// queue.
#include "sched/task_schedule.h"

#include "base/error.h"
#include "os/thread.h"
#include "os/wait.h"
#include "sched/job.h"

#include <stdlib.h>
#include <string.h>

#define NO_TASK UINT32_MAX

enum {
    MAX_BATCH = 64,         // Tasks that enter or leave the queue at once.
    BATCHES_PER_THREAD = 8, // A thread takes its share of the queue in this many parts.
};

// A program that builds its graph anew for each run would have a large schedule's pages faulted in
// each time, which costs more than filling them. So the latest between these sizes is kept.
#define SMALLEST_KEPT (128 * KIB)
#define LARGEST_KEPT (16 * MIB)
static _Atomic(struct task_schedule *) kept;

struct task_schedule {
    atomic_uint references;
    uint32_t step_count;
    size_t bytes;
    struct task_order order; // Its arrays follow this struct.
};

struct run {
    struct task_order order;
    atomic_uint *arrived; // For each task, its predecessors that have finished.
    atomic_uint *queue;   // Each task enters at most once, as the index of its step plus 1.
};

/// One thread's tasks on their way into the queue.
struct batch {
    uint32_t count;
    uint32_t tasks[MAX_BATCH];
};

static bool is_worth_keeping(size_t bytes)
{
    return bytes >= SMALLEST_KEPT && bytes <= LARGEST_KEPT;
}

struct task_schedule *task_schedule_create(uint32_t step_count, uint32_t edge_count)
{
    const size_t bytes = sizeof(struct task_schedule) + step_count * sizeof(struct task_step) +
                         edge_count * sizeof(uint32_t);
    struct task_schedule *reused = is_worth_keeping(bytes) ? atomic_exchange(&kept, NULL) : NULL;
    struct task_schedule *schedule = realloc(reused, bytes);
    if (!schedule) {
        free(reused);
        return NULL;
    }
    struct task_step *steps = memset(schedule + 1, 0, bytes - sizeof *schedule);
    *schedule =
        (struct task_schedule){1, step_count, bytes, {steps, (uint32_t *)&steps[step_count]}};
    return schedule;
}

struct task_order task_schedule_order(const struct task_schedule *schedule)
{
    return schedule->order;
}

struct task_schedule *task_schedule_retain(struct task_schedule *schedule)
{
    schedule->references++;
    return schedule;
}

void task_schedule_release(struct task_schedule *schedule)
{
    if (--schedule->references == 0)
        free(is_worth_keeping(schedule->bytes) ? atomic_exchange(&kept, schedule) : schedule);
}

static void enqueue(const struct run *run, struct worker_slots *slots, struct batch *batch)
{
    const uint32_t place = slots_append(slots, batch->count);
    for (uint32_t i = 0; i < batch->count; i++)
        atomic_store_explicit(&run->queue[place + i], batch->tasks[i] + 1, memory_order_release);
    batch->count = 0;
    job_announce();
}

/// Takes places from the front of the queue. False if it is empty.
static bool dequeue(struct worker_slots *slots, struct range *taken)
{
    const uint32_t share =
        range_size(slots_range(slots, 0)) / (slots_limit(slots) * BATCHES_PER_THREAD);
    return slots_take(slots, 0, min_u64(share + 1, MAX_BATCH), false, taken);
}

/// A place is reserved a moment before it is written.
static uint32_t task_at(const struct run *run, uint32_t place)
{
    for (struct spin spin = {0};;) {
        uint32_t entry = atomic_load_explicit(&run->queue[place], memory_order_acquire);
        if (entry != 0)
            return entry - 1;
        if (!spin_again(&spin))
            thread_yield();
    }
}

/// Runs a task and queues the successors that become ready. With `keep_one`, returns the first of
/// them instead.
static uint32_t run_task(const struct run *run, struct worker_slots *slots, uint32_t task,
                         bool keep_one)
{
    const struct task_step *step = &run->order.steps[task];
    step->closure.fn(step->closure.payload);

    uint32_t own = NO_TASK;
    struct batch ready;
    ready.count = 0;
    for (uint32_t i = task > 0 ? step[-1].successors_end : 0; i < step->successors_end; i++) {
        uint32_t next = run->order.successors[i];
        uint32_t needed = run->order.steps[next].predecessors;
        if (needed > 1 && atomic_fetch_add(&run->arrived[next], 1) + 1 < needed)
            continue;
        if (keep_one && own == NO_TASK)
            own = next;
        else
            ready.tasks[ready.count++] = next;
        if (ready.count == MAX_BATCH)
            enqueue(run, slots, &ready);
    }
    if (ready.count > 0)
        enqueue(run, slots, &ready);
    return own;
}

static void run_queue(void *run, struct worker_slots *slots, uint32_t slot)
{
    (void)slot;
    for (struct range taken; dequeue(slots, &taken);) {
        for (uint32_t place = taken.begin; place < taken.end; place++) {
            // Following a chain earlier would hold up the rest of the batch.
            bool is_last = place + 1 == taken.end;
            uint32_t task = task_at(run, place);
            while (task != NO_TASK)
                task = run_task(run, slots, task, is_last);
        }
    }
}

anydsl_status_t task_schedule_run(const struct task_schedule *schedule)
{
    atomic_uint *counters = calloc(schedule->step_count, 2 * sizeof *counters);
    if (!counters)
        return fail_memory();
    struct run run = {schedule->order, counters, counters + schedule->step_count};
    atomic_init(&run.queue[0], 1); // The root.
    if (!job_run(0, 1, false, run_queue, &run))
        for (uint32_t i = 0; i < schedule->step_count; i++)
            run.order.steps[i].closure.fn(run.order.steps[i].closure.payload);
    free(counters);
    return ANYDSL_OK;
}
