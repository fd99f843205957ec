// How the cost of a call grows with the objects, queued launches and threads around it.
#include "rows/growth.h"
#include "tiny.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

enum { SMOKE_MANY = 100 };

static size_t population(const void *variant)
{
    size_t count = *(const size_t *)variant;
    return bench_size(count, count < SMOKE_MANY ? count : SMOKE_MANY);
}

// ---- Live objects -------------------------------------------------------------------------------

struct kind {
    uint64_t (*create)(void);
    void (*destroy)(uint64_t object);
};

static uint64_t create_event(void)
{
    anydsl_event_t event = anydsl_create_event(ANYDSL_HOST);
    anydsl_record_event(ANYDSL_HOST, event);
    return event;
}

static void destroy_event(uint64_t event)
{
    REQUIRE(anydsl_check_event(ANYDSL_HOST, event));
    anydsl_destroy_event(ANYDSL_HOST, event);
}

static uint64_t create_buffer(void)
{
    void **buffer = anydsl_alloc(ANYDSL_HOST, sizeof *buffer);
    REQUIRE(buffer);
    *buffer = buffer;
    return (uintptr_t)buffer;
}

static void destroy_buffer(uint64_t address)
{
    void **buffer = (void **)(uintptr_t)address;
    REQUIRE(*buffer == buffer);
    anydsl_release(ANYDSL_HOST, buffer);
}

static uint64_t tasks_run;

static void run_task(uint64_t step)
{
    tasks_run += step;
}

static uint64_t create_task(void)
{
    int32_t graph = anydsl_create_graph();
    int32_t task = anydsl_create_task(graph, (Closure){run_task, 1});
    return (uint64_t)graph << 32 | (uint32_t)task;
}

static void destroy_task(uint64_t ids)
{
    uint64_t before = tasks_run;
    anydsl_execute_graph((int32_t)(ids >> 32), (int32_t)ids);
    anydsl_destroy_graph((int32_t)(ids >> 32));
    REQUIRE(tasks_run == before + 1);
}

struct crowd {
    const struct kind *kind;
    uint64_t *objects;
    size_t count, oldest;
};

static void replace_oldest(void *context, uint64_t repetitions)
{
    struct crowd *crowd = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        crowd->kind->destroy(crowd->objects[crowd->oldest]);
        crowd->objects[crowd->oldest] = crowd->kind->create();
        crowd->oldest = crowd->oldest + 1 < crowd->count ? crowd->oldest + 1 : 0;
    }
}

static double measure_objects(const void *kind, const void *variant)
{
    struct crowd crowd = {.kind = kind, .count = population(variant)};
    crowd.objects = bench_alloc(crowd.count * sizeof *crowd.objects);
    for (size_t i = 0; i < crowd.count; i++)
        crowd.objects[i] = crowd.kind->create();
    double cost = bench_time(replace_oldest, &crowd, NULL);
    for (size_t i = 0; i < crowd.count; i++)
        crowd.kind->destroy(crowd.objects[i]);
    free(crowd.objects);
    return cost;
}

// ---- Queueing launches --------------------------------------------------------------------------

/// Launches that are queued behind a callback, so that nothing runs beside the timed calls.
struct queueing {
    size_t queued;  // Before the timing starts.
    size_t kernels; // Used in turn.
    size_t threads; // Each with a stream of its own.
};

typedef char file_name[32];

struct lane {
    _Alignas(64) const struct queueing *queueing;
    file_name *files;
    pthread_barrier_t *barrier;
    pthread_t thread;
    int32_t stream;
    sem_t arrived, opened;
    uint32_t total;
    uint64_t launches;
    double cost;
};

static void block_stream(void *context)
{
    struct lane *lane = context;
    sem_post(&lane->arrived);
    sem_wait(&lane->opened);
}

static void queue_launches(struct lane *lane, size_t count)
{
    size_t kernels = population(&lane->queueing->kernels);
    for (size_t i = 0; i < count; i++, lane->launches++)
        launch_add(lane->stream, lane->files[lane->launches % kernels], &lane->total,
                   (uint32_t)lane->launches);
}

static void *run_lane(void *context)
{
    // Enough for the threads to overlap, and together with the queued ones less than a stream
    // holds.
    const size_t count = bench_size(4000, SMOKE_MANY);
    struct lane *lane = context;
    REQUIRE_OK(anydsl_enqueue_callback(lane->stream, block_stream, lane));
    sem_wait(&lane->arrived);
    queue_launches(lane, population(&lane->queueing->queued));
    pthread_barrier_wait(lane->barrier);
    uint64_t start = bench_now_ns();
    queue_launches(lane, count);
    lane->cost = (double)(bench_now_ns() - start) / (double)count;
    pthread_barrier_wait(lane->barrier);
    sem_post(&lane->opened);
    anydsl_synchronize(lane->stream);
    REQUIRE(lane->total == expected_total(lane->launches));
    return NULL;
}

static double run_lanes(void *context)
{
    struct lane *lanes = context;
    size_t count = lanes->queueing->threads;
    for (size_t i = 1; i < count; i++)
        REQUIRE(pthread_create(&lanes[i].thread, NULL, run_lane, &lanes[i]) == 0);
    run_lane(&lanes[0]);
    double slowest = lanes[0].cost;
    for (size_t i = 1; i < count; i++) {
        pthread_join(lanes[i].thread, NULL);
        slowest = lanes[i].cost > slowest ? lanes[i].cost : slowest;
    }
    return slowest;
}

static double measure_queueing(const void *work, const void *variant)
{
    (void)work;
    const struct queueing *queueing = variant;
    if (queueing->threads > (size_t)bench_cpu_count())
        bench_skip("it needs %zu CPUs", queueing->threads);
    file_name *files = bench_alloc(queueing->kernels * sizeof *files);
    for (size_t i = 0; i < queueing->kernels; i++) {
        snprintf(files[i], sizeof files[i], "kernel-%04zu.c", i);
        REQUIRE_OK(anydsl_register_kernel(files[i], "add", add_on_host));
    }
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)queueing->threads);
    struct lane *lanes = bench_alloc(queueing->threads * sizeof *lanes);
    for (struct lane *lane = lanes; lane < lanes + queueing->threads; lane++) {
        *lane = (struct lane){.queueing = queueing, .files = files, .barrier = &barrier};
        sem_init(&lane->arrived, 0, 0);
        sem_init(&lane->opened, 0, 0);
        REQUIRE_OK(anydsl_create_stream(ANYDSL_HOST, &lane->stream));
    }
    double cost = bench_median_of(run_lanes, lanes);
    free(lanes);
    free(files);
    return cost;
}

#define OBJECT_ROW(row_name, row_title, create, destroy, usual)                                    \
    {                                                                                              \
        .name = "growth/" row_name, .title = (row_title), .limit = GROWTH_LIMIT,                   \
        .work = &(const struct kind){create, destroy},                                             \
        .contenders = {{"ours", measure_objects, &(const size_t){(size_t)10 * (usual)}},           \
                       {AT_USUAL(usual), measure_objects, &(const size_t){usual}}},                \
    }

static const struct row rows[] = {
    OBJECT_ROW("events", "Replace one of 10,000 events", create_event, destroy_event, 1000),
    OBJECT_ROW("buffers", "Replace one of 10,000 buffers", create_buffer, destroy_buffer, 1000),
    OBJECT_ROW("graphs", "Run and replace one of 1,000 graphs", create_task, destroy_task, 100),
    {.name = "growth/queue",
     .title = "Queue a launch behind 10,000 others",
     .limit = GROWTH_LIMIT,
     .contenders = {{"ours", measure_queueing, &(const struct queueing){10000, 1, 1}},
                    {AT_USUAL(1000), measure_queueing, &(const struct queueing){1000, 1, 1}}}},
    {.name = "growth/kernels-in-turn",
     .title = "Queue launches of 1,000 kernels in turn",
     .limit = GROWTH_LIMIT,
     .contenders = {{"ours", measure_queueing, &(const struct queueing){0, 1000, 1}},
                    {AT_USUAL(100), measure_queueing, &(const struct queueing){0, 100, 1}}}},
    {.name = "growth/threads",
     .title = "Queue launches from two threads on two streams",
     .limit = GROWTH_LIMIT,
     .contenders = {{"ours", measure_queueing, &(const struct queueing){0, 1, 2}},
                    {"ours from one", measure_queueing, &(const struct queueing){0, 1, 1}}}},
};
BENCH_ROWS(rows)
