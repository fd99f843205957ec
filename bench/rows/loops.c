// Parallel loops. Every contender calls the same body, through a pointer, on ranges of its choice.
#include "bench.h"
#include "peers/peers.h"

#include <anydsl_runtime.h>

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct schedule {
    const char *library;
    loop_function *run;
    int32_t grain;
};

/// An item is some steps of a chain of multiplications, of about a nanosecond each.
struct shape {
    int32_t outer_count; // If not 0, a loop of this many runs the loop proper.
    int32_t count;
    uint32_t (*steps)(int32_t item, int32_t count);
    bool alternates; // Every other loop has no steps at all.
    bool crowded;    // Twice as many busy processes as CPUs run meanwhile.
};

struct loop {
    const struct shape *shape;
    const struct schedule *schedule;
    uint32_t *steps, *visits; // For each item. Inner loops have their own visits.
    bool cheap;
};

static void anydsl_loop(int32_t count, int32_t grain, loop_body body, void *context)
{
    (void)grain;
    anydsl_parallel_for(0, 0, count, context, (void *)body);
}

static void run_items(void *context, int32_t begin, int32_t end)
{
    const struct loop *loop = context;
    uint64_t sum = 0;
    for (int32_t item = begin; item < end; item++) {
        // A chain that ran on from item to item would make the work depend on how it is cut.
        uint64_t value = (uint64_t)item;
        for (uint32_t step = loop->cheap ? 0 : loop->steps[item]; step > 0; step--)
            value = value * value + 1;
        sum += value;
        loop->visits[item]++;
    }
    bench_keep((void *)(uintptr_t)sum);
}

static void run_loop(struct loop *loop)
{
    loop->schedule->run(loop->shape->count, loop->schedule->grain, run_items, loop);
}

static void run_inner_loops(void *context, int32_t begin, int32_t end)
{
    for (int32_t outer = begin; outer < end; outer++) {
        struct loop inner = *(const struct loop *)context;
        inner.visits += (size_t)outer * (size_t)inner.shape->count;
        run_loop(&inner);
    }
}

static void repeat_loop(void *context, uint64_t repetitions)
{
    struct loop *loop = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        if (loop->shape->alternates) {
            loop->cheap = true;
            run_loop(loop);
            loop->cheap = false;
        }
        if (loop->shape->outer_count)
            loop->schedule->run(loop->shape->outer_count, 1, run_inner_loops, loop);
        else
            run_loop(loop);
    }
}

/// The process dies with this one at the latest.
static pid_t start_busy_process(void)
{
    pid_t parent = getpid();
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child > 0)
        return child;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    for (;;)
        bench_keep(NULL);
}

static double measure_loop(const void *work, const void *variant)
{
    struct loop loop = {.shape = work, .schedule = variant};
    const struct shape *shape = work;
    if (!loop.schedule->run)
        peer_missing(loop.schedule->library);
    size_t items = (size_t)shape->count * (size_t)(shape->outer_count ? shape->outer_count : 1);
    loop.visits = bench_alloc(items * sizeof *loop.visits);
    loop.steps = bench_alloc((size_t)shape->count * sizeof *loop.steps);
    for (int32_t item = 0; item < shape->count; item++)
        loop.steps[item] = shape->steps(item, shape->count);
    int busy_count = shape->crowded ? 2 * bench_cpu_count() : 0;
    pid_t *busy = bench_alloc((size_t)busy_count * sizeof *busy);
    for (int i = 0; i < busy_count; i++)
        busy[i] = start_busy_process();

    uint64_t runs = 0;
    double cost = bench_time(repeat_loop, &loop, &runs);

    for (int i = 0; i < busy_count; i++)
        REQUIRE(kill(busy[i], SIGKILL) == 0 && waitpid(busy[i], NULL, 0) == busy[i]);
    for (size_t item = 0; item < items; item++)
        REQUIRE(loop.visits[item] == (shape->alternates ? 2 * runs : runs));
    free(busy);
    free(loop.steps);
    free(loop.visits);
    return cost;
}

enum { EMPTY_ITEMS = 1024 };

/// As near to nothing as can be checked: it counts the calls that reach the last item.
static void run_empty(void *context, int32_t begin, int32_t end)
{
    if (begin < end && end == EMPTY_ITEMS)
        ++*(uint64_t *)context;
}

struct empty_loop {
    const struct schedule *schedule;
    _Alignas(64) uint64_t finished; // On a cache line that nobody else reads.
};

static void repeat_empty(void *context, uint64_t repetitions)
{
    struct empty_loop *loop = context;
    const struct schedule *schedule = loop->schedule;
    int32_t grain = (EMPTY_ITEMS - 1) / bench_cpu_count() + 1;
    for (uint64_t i = 0; i < repetitions; i++)
        schedule->run(EMPTY_ITEMS, grain, run_empty, &loop->finished);
}

static double measure_empty(const void *work, const void *variant)
{
    (void)work;
    struct empty_loop loop = {.schedule = variant};
    if (!loop.schedule->run)
        peer_missing(loop.schedule->library);
    uint64_t runs = 0;
    double cost = bench_time(repeat_empty, &loop, &runs);
    REQUIRE(loop.finished == runs);
    return cost;
}

/// The share of one CPU that the process uses with `*work` empty loops a second.
static double measure_idle(const void *work, const void *variant)
{
    (void)variant;
    enum {
        TICKS_PER_S = 200,
        TICKS = 60,
        SETTLE_TICKS = 2,
        NS_PER_TICK = 1000000000 / TICKS_PER_S
    };
    const bool with_loops = *(const bool *)work;
    const int ticks = bench_smoke ? 1 : TICKS;
    uint64_t finished = 0;
    anydsl_loop(EMPTY_ITEMS, 0, run_empty, &finished);
    nanosleep(&(struct timespec){.tv_nsec = (long)SETTLE_TICKS * NS_PER_TICK}, NULL);

    uint64_t start = bench_now_ns();
    uint64_t start_cpu = bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < ticks && with_loops; i++) {
        anydsl_loop(EMPTY_ITEMS, 0, run_empty, &finished);
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_TICK}, NULL);
    }
    if (!with_loops)
        nanosleep(&(struct timespec){.tv_nsec = (long)ticks * NS_PER_TICK}, NULL);
    uint64_t used = bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu;
    REQUIRE(finished == (uint64_t)(with_loops ? 1 + ticks : 1));
    return 100.0 * (double)used / (double)(bench_now_ns() - start);
}

enum { LIGHT = 4, MEDIUM = 256, HEAVY = 2048 };

static uint32_t light(int32_t item, int32_t count)
{
    (void)item, (void)count;
    return LIGHT;
}

static uint32_t medium(int32_t item, int32_t count)
{
    (void)item, (void)count;
    return MEDIUM;
}

static uint32_t rising(int32_t item, int32_t count)
{
    return (uint32_t)(HEAVY * item / count);
}

static uint32_t heavy_start(int32_t item, int32_t count)
{
    return item < count / 16 ? 8 * HEAVY : LIGHT;
}

static const struct schedule ours = {"", anydsl_loop, 0};
static const struct schedule omp_static = {"OpenMP", openmp_static, 0};
static const struct schedule omp_fine = {"OpenMP", openmp_dynamic, 1};
static const struct schedule omp_coarse = {"OpenMP", openmp_dynamic, 32};
static const struct schedule omp_guided = {"OpenMP", openmp_guided, 1};
static const struct schedule tbb_adaptive = {"TBB", tbb_auto, 1};
static const struct schedule tbb_even = {"TBB", tbb_static, 1};
static const struct schedule pool_fine = {"pthreadpool", pthreadpool_tiles, 1};
static const struct schedule pool_coarse = {"pthreadpool", pthreadpool_tiles, 32};

#define TBB_SCHEDULES                                                                              \
    {"ours", measure_loop, &ours}, {"TBB auto", measure_loop, &tbb_adaptive},                      \
        {"TBB static", measure_loop, &tbb_even},
#define ALL_SCHEDULES                                                                              \
    TBB_SCHEDULES{"OpenMP static", measure_loop, &omp_static},                                     \
        {"OpenMP dynamic 1", measure_loop, &omp_fine},                                             \
        {"OpenMP dynamic 32", measure_loop, &omp_coarse},                                          \
        {"OpenMP guided", measure_loop, &omp_guided}, {"pthreadpool 1", measure_loop, &pool_fine}, \
        {"pthreadpool 32", measure_loop, &pool_coarse},

static const struct row rows[] = {
    {.name = "loop/empty",
     .title = "Empty loop",
     .limit = 0.25,
     .contenders = {{"ours", measure_empty, &ours},
                    {"OpenMP", measure_empty, &omp_static},
                    {"TBB auto", measure_empty, &tbb_adaptive},
                    {"TBB static", measure_empty, &tbb_even},
                    {"pthreadpool", measure_empty, &pool_fine}}},
    {.name = "loop/uniform",
     .title = "Uniform loop",
     .limit = 1.05,
     .work = &(const struct shape){.count = 4096, .steps = medium},
     .contenders = {ALL_SCHEDULES}},
    {.name = "loop/short",
     .title = "Short uniform loop of light items",
     .limit = 1.05,
     .work = &(const struct shape){.count = 16384, .steps = light},
     .contenders = {ALL_SCHEDULES}},
    {.name = "loop/skewed",
     .title = "Skewed loop: cost rises with the index",
     .limit = 1.05,
     .work = &(const struct shape){.count = 1024, .steps = rising},
     .contenders = {ALL_SCHEDULES}},
    {.name = "loop/front-heavy",
     .title = "Skewed loop: the first sixteenth is heavy",
     .limit = 1.05,
     .work = &(const struct shape){.count = 1024, .steps = heavy_start},
     .contenders = {ALL_SCHEDULES}},
    {.name = "loop/nested",
     .title = "Nested loops",
     .limit = 1.05,
     .work = &(const struct shape){.outer_count = 64, .count = 64, .steps = medium},
     .contenders = {ALL_SCHEDULES}},
    {.name = "loop/alternating",
     .title = "One function, alternately cheap and skewed",
     .limit = 1.05,
     .work = &(const struct shape){.count = 1024, .steps = heavy_start, .alternates = true},
     .contenders = {ALL_SCHEDULES}},
    {.name = "crowded/uniform",
     .title = "Uniform loop beside two busy processes per CPU",
     .limit = 1,
     .work = &(const struct shape){.count = 4096, .steps = medium, .crowded = true},
     .contenders = {TBB_SCHEDULES}},
    {.name = "crowded/short",
     .title = "Short loop beside two busy processes per CPU",
     .limit = 1,
     .work = &(const struct shape){.count = 16384, .steps = light, .crowded = true},
     .contenders = {TBB_SCHEDULES}},
    {.name = "idle/none",
     .title = "Share of a CPU that an idle pool uses",
     .unit = "%",
     .limit = 0.1,
     .work = &(const bool){false},
     .contenders = {{"ours", measure_idle, NULL}}},
    {.name = "idle/sparse",
     .title = "Share of a CPU for 200 empty loops a second",
     .unit = "%",
     .limit = 5,
     .work = &(const bool){true},
     .contenders = {{"ours", measure_idle, NULL}}},
};
BENCH_ROWS(rows)
