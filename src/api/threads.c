// Parallel loops, spawned threads and task graphs.
#include "api/report.h"
#include "core/trace/trace.h"
#include "sched/graph_table.h"
#include "sched/parallel.h"
#include "sched/spawn.h"

/// Takes a range for a loop, and a block and a warp for fibers.
typedef void (*body_function)(void *args, int32_t first, int32_t second);

struct loop_call {
    body_function body;
    void *args;
    int64_t lower;
};

struct fibers_call {
    body_function body;
    void *args;
    uint32_t warps;
};

static bool check_function(const char *call, bool is_given)
{
    return is_given ||
           report(call, NO_DEVICE, fail(ANYDSL_INVALID_ARGUMENT, "the function is NULL"));
}

static uint32_t thread_cap(int32_t threads)
{
    return threads > 0 ? (uint32_t)threads : 0;
}

static void run_range(void *context, uint64_t begin, uint64_t end)
{
    const struct loop_call *call = context;
    call->body(call->args, (int32_t)(call->lower + (int64_t)begin),
               (int32_t)(call->lower + (int64_t)end));
}

void anydsl_parallel_for(int32_t threads, int32_t lower, int32_t upper, void *args, void *fn)
{
    if (lower >= upper || !check_function(__func__, fn != NULL))
        return;
    struct loop_call call = {(body_function)fn, args, lower};
    const uint64_t count = (uint64_t)((int64_t)upper - lower);
    const uint64_t start_ns = trace_begin();
    report(__func__, NO_DEVICE, parallel_nest(thread_cap(threads), count, run_range, &call, fn));
    trace_end(start_ns, TRACE_LOOP, "parallel_for", count);
}

static void run_fibers(void *context, uint64_t begin, uint64_t end)
{
    const struct fibers_call *call = context;
    uint32_t block = (uint32_t)(begin / call->warps);
    uint32_t warp = (uint32_t)(begin % call->warps);
    for (uint64_t pair = begin; pair < end; pair++) {
        call->body(call->args, (int32_t)block, (int32_t)warp);
        if (++warp == call->warps) {
            warp = 0;
            block++;
        }
    }
}

void anydsl_fibers_spawn(int32_t threads, int32_t blocks, int32_t warps, void *args, void *fn)
{
    if (blocks <= 0 || warps <= 0 || !check_function(__func__, fn != NULL))
        return;
    struct fibers_call call = {(body_function)fn, args, (uint32_t)warps};
    const uint64_t count = (uint64_t)blocks * call.warps;
    const uint64_t start_ns = trace_begin();
    report(__func__, NO_DEVICE, parallel_nest(thread_cap(threads), count, run_fibers, &call, fn));
    trace_end(start_ns, TRACE_LOOP, "fibers_spawn", count);
}

int32_t anydsl_spawn_thread(void *args, void *fn)
{
    int32_t id = -1;
    if (check_function(__func__, fn != NULL))
        report(__func__, NO_DEVICE, spawn_start((void (*)(void *))fn, args, &id));
    return id;
}

void anydsl_sync_thread(int32_t id)
{
    report(__func__, NO_DEVICE, spawn_sync(id));
}

int32_t anydsl_create_graph(void)
{
    int32_t id = -1;
    report(__func__, NO_DEVICE, graph_create(&id));
    return id;
}

int32_t anydsl_create_task(int32_t graph, Closure closure)
{
    int32_t id = -1;
    if (check_function(__func__, closure.fn != NULL))
        report(__func__, NO_DEVICE, graph_add_task(graph, closure, &id));
    return id;
}

void anydsl_create_edge(int32_t from_task, int32_t to_task)
{
    report(__func__, NO_DEVICE, graph_add_edge(from_task, to_task));
}

void anydsl_execute_graph(int32_t graph, int32_t root_task)
{
    report(__func__, NO_DEVICE, graph_execute(graph, root_task));
}

void anydsl_destroy_graph(int32_t graph)
{
    report(__func__, NO_DEVICE, graph_destroy(graph));
}
