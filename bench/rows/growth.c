// How the cost of calls grows with their size.
#include "rows/growth.h"

#include <anydsl_runtime.h>

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMOKE_USUAL = 4, MOST_ARGUMENTS = 1000, BURST = 200 };

struct sized_job {
    uint64_t (*run)(size_t items);
    size_t items;
};

static double run_sized_job(void *context)
{
    const struct sized_job *job = context;
    return (double)job->run(job->items) / (double)job->items;
}

double measure_growth(const void *growth, const void *factor)
{
    const struct growth *row = growth;
    struct sized_job job = {row->run,
                            bench_size(row->usual, SMOKE_USUAL) * *(const size_t *)factor};
    return bench_median_of(run_sized_job, &job);
}

static atomic_size_t runs;

/// Waits for the host, checks how many functions ran, and gives the time since `start`.
static uint64_t finish(uint64_t start, size_t expected)
{
    anydsl_synchronize(ANYDSL_HOST);
    const uint64_t ns = bench_now_ns() - start;
    REQUIRE(atomic_exchange(&runs, 0) == expected);
    return ns;
}

// ---- Launches and packed calls ------------------------------------------------------------------

static int32_t kernel(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    runs++;
    return 0;
}

static int32_t packed(anydsl_value_t *args, int32_t *codes, int32_t count, anydsl_value_t *result,
                      int32_t *code, void *resource)
{
    (void)args, (void)codes, (void)count, (void)result, (void)code, (void)resource;
    runs++;
    return 0;
}

/// A launch with that many buffers as its arguments.
static anydsl_launch_t launch_with(size_t count)
{
    static void *buffers[MOST_ARGUMENTS];
    static void *data[MOST_ARGUMENTS];
    static uint32_t sizes[MOST_ARGUMENTS];
    static uint8_t kinds[MOST_ARGUMENTS];
    for (size_t i = 0; i < count && !buffers[count - 1]; i++) {
        buffers[i] = anydsl_alloc(ANYDSL_HOST, sizeof(uint64_t));
        data[i] = &buffers[i];
        sizes[i] = sizeof(void *);
        kinds[i] = ANYDSL_ARG_POINTER;
    }
    REQUIRE_OK(anydsl_register_kernel("file", "kernel", kernel));
    return (anydsl_launch_t){.file = "file",
                             .name = "kernel",
                             .grid = {1, 1, 1},
                             .block = {1, 1, 1},
                             .args = {data, sizes, .kinds = kinds, .count = (uint32_t)count}};
}

static uint64_t pass_arguments(size_t count)
{
    const anydsl_launch_t launch = launch_with(count);
    const uint64_t start = bench_now_ns();
    for (int i = 0; i < BURST; i++)
        REQUIRE_OK(anydsl_enqueue_launch(ANYDSL_HOST, &launch));
    return finish(start, BURST) / BURST;
}

static uint64_t pass_packed_arguments(size_t count)
{
    static const anydsl_value_t args[MOST_ARGUMENTS];
    static const int32_t codes[MOST_ARGUMENTS];
    REQUIRE_OK(anydsl_register_kernel("file", "packed", (anydsl_kernel_t)(void *)packed));
    const uint64_t start = bench_now_ns();
    for (int i = 0; i < BURST; i++)
        REQUIRE_OK(anydsl_call_packed(ANYDSL_HOST, "file", "packed", args, codes, (int32_t)count,
                                      NULL, NULL));
    return finish(start, BURST) / BURST;
}

static uint64_t use_names(size_t count, bool is_packed)
{
    char name[32];
    anydsl_launch_t launch = launch_with(0);
    launch.name = name;
    const uint64_t start = bench_now_ns();
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "kernel%zu", i);
        REQUIRE_OK(anydsl_register_kernel("file", name,
                                          is_packed ? (anydsl_kernel_t)(void *)packed : kernel));
        REQUIRE_OK(is_packed
                       ? anydsl_call_packed(ANYDSL_HOST, "file", name, NULL, NULL, 0, NULL, NULL)
                       : anydsl_enqueue_launch(ANYDSL_HOST, &launch));
    }
    return finish(start, count);
}

static uint64_t use_kernels(size_t count)
{
    return use_names(count, false);
}

static uint64_t use_packed_functions(size_t count)
{
    return use_names(count, true);
}

static uint64_t use_streams(size_t count)
{
    const anydsl_launch_t launch = launch_with(0);
    int32_t *streams = bench_alloc(count * sizeof *streams);
    const uint64_t start = bench_now_ns();
    for (size_t i = 0; i < count; i++) {
        REQUIRE_OK(anydsl_create_stream(ANYDSL_HOST, &streams[i]));
        REQUIRE_OK(anydsl_enqueue_launch(streams[i], &launch));
    }
    for (size_t i = 0; i < count; i++)
        REQUIRE_OK(anydsl_destroy_stream(streams[i]));
    free(streams);
    return finish(start, count);
}

/// That many streams, each of which has had work.
static const int32_t *used_streams(size_t count)
{
    static int32_t *streams;
    if (streams)
        return streams;
    streams = bench_alloc(count * sizeof *streams);
    const anydsl_launch_t launch = launch_with(0);
    for (size_t i = 0; i < count; i++) {
        REQUIRE_OK(anydsl_create_stream(ANYDSL_HOST, &streams[i]));
        REQUIRE_OK(anydsl_enqueue_launch(streams[i], &launch));
    }
    finish(0, count);
    return streams;
}

// Each of these gives the time of `count` calls, so that the row shows that of one.

static uint64_t release_among_streams(size_t count)
{
    used_streams(count);
    const uint64_t start = bench_now_ns();
    for (int i = 0; i < BURST; i++)
        anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 1));
    return (bench_now_ns() - start) * count / BURST;
}

static uint64_t synchronize_among_streams(size_t count)
{
    used_streams(count);
    const uint64_t start = bench_now_ns();
    for (int i = 0; i < BURST; i++)
        anydsl_synchronize(ANYDSL_HOST);
    return (bench_now_ns() - start) * count / BURST;
}

/// Only the release and the last wait are timed: waking a stream's thread would hide them.
static uint64_t use_streams_in_turn(size_t count)
{
    const int32_t *streams = used_streams(count);
    const anydsl_launch_t launch = launch_with(0);
    uint64_t ns = 0;
    for (size_t i = 0; i < count; i++) {
        REQUIRE_OK(anydsl_enqueue_launch(streams[i], &launch));
        anydsl_synchronize(streams[i]);
        const uint64_t start = bench_now_ns();
        anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 1));
        ns += finish(start, 1);
    }
    return ns;
}

static uint64_t time_iterations(size_t count)
{
    const anydsl_launch_t launch = launch_with(0);
    const anydsl_benchmark_options_t options = {.iterations = (uint32_t)count};
    anydsl_timing_t timing;
    const uint64_t start = bench_now_ns();
    REQUIRE_OK(anydsl_benchmark_kernel(ANYDSL_HOST, &launch, &options, &timing));
    return finish(start, count + 1);
}

// ---- Sequences ----------------------------------------------------------------------------------

/// Counts its runs in its first buffer, and has run once. A registered function would not be fused.
static anydsl_launch_t fusable_launch_with(size_t count)
{
    static const char source[] = "int kernel(void *const *args, void *block) { ++**(unsigned long "
                                 "long **)args[0]; return 0; }";
    REQUIRE_OK(anydsl_register_file("counter.c", source, sizeof source - 1));
    anydsl_launch_t launch = launch_with(count);
    launch.file = "counter.c";
    **(uint64_t **)launch.args.data[0] = 0;
    REQUIRE_OK(anydsl_enqueue_launch(ANYDSL_HOST, &launch));
    anydsl_synchronize(ANYDSL_HOST);
    return launch;
}

static uint64_t record_and_replay(size_t launches, size_t buffers)
{
    const anydsl_launch_t launch = fusable_launch_with(buffers);
    anydsl_access_t accesses[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < buffers; i++)
        accesses[i] = (anydsl_access_t){.arg = i, .mode = i == 0 ? ANYDSL_WRITE : ANYDSL_READ};
    anydsl_sequence_t sequence = 0;
    const uint64_t start = bench_now_ns();
    REQUIRE_OK(anydsl_create_sequence(ANYDSL_HOST, &sequence));
    for (size_t i = 0; i < launches; i++)
        REQUIRE_OK(anydsl_append_launch(sequence, &launch, ANYDSL_K_PARALLEL, accesses,
                                        (uint32_t)buffers));
    REQUIRE_OK(anydsl_enqueue_sequence(ANYDSL_HOST, sequence));
    REQUIRE_OK(anydsl_destroy_sequence(sequence));
    const uint64_t ns = finish(start, 0);
    REQUIRE(**(uint64_t **)launch.args.data[0] == launches + 1);
    return ns;
}

/// A program records into fresh pages. Left alone, malloc would keep the pages of the small
/// sequence from one run to the next, and give back those of the large one.
static uint64_t record_launches(size_t count)
{
    malloc_trim(0);
    return record_and_replay(count, 3);
}

static uint64_t record_accesses(size_t count)
{
    return record_and_replay(BURST, count) / BURST;
}

/// Each launch reads the buffer that the one before it wrote, and writes a new one.
static uint64_t plan_group(size_t count)
{
    anydsl_launch_t launch = fusable_launch_with(count + 1);
    const anydsl_access_t accesses[] = {{.arg = 0, .mode = ANYDSL_READ},
                                        {.arg = 1, .mode = ANYDSL_WRITE}};
    anydsl_sequence_t sequence = 0;
    REQUIRE_OK(anydsl_create_sequence(ANYDSL_HOST, &sequence));
    launch.args.count = 2;
    for (size_t i = 0; i < count; i++, launch.args.data++)
        REQUIRE_OK(anydsl_append_launch(sequence, &launch, ANYDSL_K_PARALLEL, accesses, 2));
    uint32_t group = 0;
    const uint64_t start = bench_now_ns();
    REQUIRE_OK(anydsl_explain_sequence(sequence, (uint32_t)count - 1, &group, NULL));
    const uint64_t ns = bench_now_ns() - start;
    REQUIRE(group == 0);
    REQUIRE_OK(anydsl_destroy_sequence(sequence));
    return ns;
}

// ---- Threads ------------------------------------------------------------------------------------

static void run_task(uint64_t payload)
{
    (void)payload;
    runs++;
}

/// Each task follows the `fan` before it.
static uint64_t run_graph(size_t count, size_t fan)
{
    int32_t *tasks = bench_alloc(count * sizeof *tasks);
    const uint64_t start = bench_now_ns();
    const int32_t graph = anydsl_create_graph();
    for (size_t i = 0; i < count; i++) {
        tasks[i] = anydsl_create_task(graph, (Closure){run_task, 0});
        for (size_t back = 1; back <= fan && back <= i; back++)
            anydsl_create_edge(tasks[i - back], tasks[i]);
    }
    anydsl_execute_graph(graph, tasks[0]);
    anydsl_destroy_graph(graph);
    free(tasks);
    return finish(start, count);
}

static uint64_t run_tasks(size_t count)
{
    return run_graph(count, 2);
}

static uint64_t follow_edges(size_t count)
{
    const size_t tasks = bench_size(2000, BURST);
    return run_graph(tasks, count) / tasks;
}

/// Each waits for the next, so all are alive at once.
static void spawn_next(void *left)
{
    runs++;
    if ((uintptr_t)left > 0)
        anydsl_sync_thread(anydsl_spawn_thread((void *)((uintptr_t)left - 1), (void *)spawn_next));
}

static uint64_t spawn_threads(size_t count)
{
    const uint64_t start = bench_now_ns();
    anydsl_sync_thread(anydsl_spawn_thread((void *)(count - 1), (void *)spawn_next));
    return finish(start, count);
}

/// The first item is the next loop. The second has enough work that no loop counts as brief, which
/// is a cheaper kind and has its own rows.
static void nest(void *left, int32_t lower, int32_t upper)
{
    enum { WORK_NS = 5000 };
    runs += lower == 0;
    if (lower == 0 && (uintptr_t)left > 1)
        anydsl_parallel_for(0, 0, 2, (void *)((uintptr_t)left - 1), (void *)nest);
    for (const uint64_t start = bench_now_ns(); upper == 2 && bench_now_ns() - start < WORK_NS;)
        continue;
}

static uint64_t nest_loops(size_t depth)
{
    const uint64_t start = bench_now_ns();
    for (int i = 0; i < BURST; i++)
        anydsl_parallel_for(0, 0, 2, (void *)depth, (void *)nest);
    return finish(start, BURST * depth) / BURST;
}

static const struct row rows[] = {
    GROWTH_ROW("arguments", "A buffer of a launch with 100", pass_arguments, 10),
    GROWTH_ROW("many-arguments", "A buffer of a launch with 1,000", pass_arguments, 100),
    GROWTH_ROW("packed-arguments", "An argument of a packed call with 100", pass_packed_arguments,
               10),
    GROWTH_ROW("kernels", "Register and launch one of 10,000 kernels", use_kernels, 1000),
    GROWTH_ROW("packed-functions", "Register and call one of 10,000 packed functions",
               use_packed_functions, 1000),
    GROWTH_ROW("streams", "Create, use and destroy one of 100 streams", use_streams, 10),
    GROWTH_ROW("releases", "Allocate and release beside 100 idle streams", release_among_streams,
               10),
    GROWTH_ROW("synchronize", "Synchronize a device with 100 idle streams",
               synchronize_among_streams, 10),
    GROWTH_ROW("turns", "Release and synchronize as 100 streams take turns", use_streams_in_turn,
               10),
    GROWTH_ROW("iterations", "A run of a benchmark with 1,000", time_iterations, 100),
    GROWTH_ROW("sequence", "Record, fuse and replay one of 10,000 launches", record_launches, 1000),
    GROWTH_ROW("group", "Plan one of 250 launches in a group", plan_group, 25),
    GROWTH_ROW("accesses", "An access of a recorded launch with 40", record_accesses, 4),
    GROWTH_ROW("tasks", "Create, run and free one of 100,000 tasks", run_tasks, 10000),
    GROWTH_ROW("edges", "An edge of a task with 40", follow_edges, 4),
    GROWTH_ROW("spawns", "Spawn and sync one of 100 live threads", spawn_threads, 10),
    GROWTH_ROW("nesting", "A level of 30 nested loops", nest_loops, 3),
};
BENCH_ROWS(rows)
