// Spawned threads and task graphs.
#include "bench.h"
#include "peers/peers.h"

#include <anydsl_runtime.h>

#include <math.h>
#include <pthread.h>

static void *count_call(void *calls)
{
    ++*(uint64_t *)calls;
    return NULL;
}

static void count_spawned_call(void *calls)
{
    count_call(calls);
}

static void repeat_spawn(void *calls, uint64_t repetitions)
{
    for (uint64_t i = 0; i < repetitions; i++)
        anydsl_sync_thread(anydsl_spawn_thread(calls, (void *)count_spawned_call));
}

static void repeat_pthread(void *calls, uint64_t repetitions)
{
    for (uint64_t i = 0; i < repetitions; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, count_call, calls) == 0);
        pthread_join(thread, NULL);
    }
}

static double measure_spawn(const void *work, const void *repeat)
{
    (void)work;
    uint64_t calls = 0;
    uint64_t runs = 0;
    double cost = bench_time((void (*)(void *, uint64_t))repeat, &calls, &runs);
    REQUIRE(calls == runs);
    return cost;
}

// ---- Graphs -------------------------------------------------------------------------------------

struct graph_library {
    void *(*build)(const struct graph_shape *shape);
    void (*run)(void *graph);
    void (*destroy)(void *graph);
};

struct graph_work {
    void (*connect)(struct graph_shape *shape);
    bool rebuilds; // Whether each run also builds and destroys the graph.
};

struct graph_trial {
    const struct graph_library *library;
    struct graph_shape shape;
    void *graph; // NULL where each run builds its own.
};

/// A task counts its runs, and notes whether the predecessor that it watches was not ahead of it.
static struct task {
    uint32_t runs;
    uint32_t watched : 31;
    uint32_t ran_early : 1;
} * tasks;

static void run_task(uint64_t index)
{
    struct task *task = &tasks[index];
    task->runs++;
    if (tasks[task->watched].runs != task->runs)
        task->ran_early = true;
}

static void add_edge(struct graph_shape *shape, uint32_t from, uint32_t to)
{
    shape->edges[shape->edge_count][0] = from;
    shape->edges[shape->edge_count++][1] = to;
    tasks[to].watched = from;
}

static void connect_chain(struct graph_shape *shape)
{
    for (uint32_t task = 1; task < shape->task_count; task++)
        add_edge(shape, task - 1, task);
}

static void connect_fan(struct graph_shape *shape)
{
    uint32_t last = shape->task_count - 1;
    for (uint32_t task = 1; task < last; task++) {
        add_edge(shape, 0, task);
        add_edge(shape, task, last);
    }
}

static void connect_wavefront(struct graph_shape *shape)
{
    uint32_t width = (uint32_t)sqrt(shape->task_count);
    for (uint32_t task = 1; task < shape->task_count; task++) {
        if (task % width != 0)
            add_edge(shape, task - 1, task);
        if (task >= width)
            add_edge(shape, task - width, task);
    }
}

/// The graph's id, followed by those of its tasks.
static void *build_ours(const struct graph_shape *shape)
{
    int32_t *ids = bench_alloc((shape->task_count + 1) * sizeof *ids);
    ids[0] = anydsl_create_graph();
    for (uint32_t task = 0; task < shape->task_count; task++)
        ids[1 + task] = anydsl_create_task(ids[0], (Closure){shape->body, task});
    for (uint32_t i = 0; i < shape->edge_count; i++)
        anydsl_create_edge(ids[1 + shape->edges[i][0]], ids[1 + shape->edges[i][1]]);
    return ids;
}

static void run_ours(void *graph)
{
    const int32_t *ids = graph;
    anydsl_execute_graph(ids[0], ids[1]);
}

static void destroy_ours(void *graph)
{
    anydsl_destroy_graph(*(const int32_t *)graph);
    free(graph);
}

static void repeat_graph(void *context, uint64_t repetitions)
{
    const struct graph_trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        void *graph = trial->graph ? trial->graph : trial->library->build(&trial->shape);
        trial->library->run(graph);
        if (!trial->graph)
            trial->library->destroy(graph);
    }
}

static double measure_graph(const void *work, const void *library)
{
    const struct graph_work *graph_work = work;
    const uint32_t count = (uint32_t)bench_size(100000, 1000);
    struct graph_trial trial = {library, {.task_count = count, .body = run_task}, NULL};
    if (!trial.library->build)
        peer_missing("TBB");
    tasks = bench_alloc(count * sizeof *tasks);
    trial.shape.edges = bench_alloc(sizeof *trial.shape.edges * 2 * count);
    graph_work->connect(&trial.shape);
    if (!graph_work->rebuilds)
        trial.graph = trial.library->build(&trial.shape);

    uint64_t runs = 0;
    double cost = bench_time(repeat_graph, &trial, &runs);

    for (uint32_t task = 0; task < count; task++)
        REQUIRE(tasks[task].runs == runs && !tasks[task].ran_early);
    if (trial.graph)
        trial.library->destroy(trial.graph);
    free(trial.shape.edges);
    return cost;
}

static const struct graph_library ours = {build_ours, run_ours, destroy_ours};
static const struct graph_library tbb = {tbb_graph_build, tbb_graph_run, tbb_graph_destroy};

#define GRAPH_ROW(row_name, row_title, connect, rebuilds)                                          \
    {                                                                                              \
        .name = (row_name), .title = (row_title), .limit = 0.5,                                    \
        .work = &(const struct graph_work){connect, rebuilds},                                     \
        .contenders = {{"ours", measure_graph, &ours}, {"TBB flow graph", measure_graph, &tbb}},   \
    }

static const struct row rows[] = {
    {.name = "thread/spawn",
     .title = "Spawn a thread and sync it",
     .limit = 0.15,
     .contenders = {{"ours", measure_spawn, (void *)repeat_spawn},
                    {"pthread_create, join", measure_spawn, (void *)repeat_pthread}}},
    GRAPH_ROW("graph/chain", "Run a chain of 100,000 tasks", connect_chain, false),
    GRAPH_ROW("graph/fan", "Run a fan of 100,000 tasks, out and in", connect_fan, false),
    GRAPH_ROW("graph/wavefront", "Run a wavefront of 100,000 tasks", connect_wavefront, false),
    GRAPH_ROW("graph/build-chain", "Build, run and destroy that chain", connect_chain, true),
    GRAPH_ROW("graph/build-fan", "Build, run and destroy that fan", connect_fan, true),
    GRAPH_ROW("graph/build-wavefront", "Build, run and destroy that wavefront", connect_wavefront,
              true),
};
BENCH_ROWS(rows)
