// What runs inside a contender's process.
#include "harness/harness.h"

#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    // Long enough for threads to start, and for the kernel to spread them over the CPUs.
    WARM_UP_NS = 40 * 1000 * 1000,
    MEASURE_NS = 100 * 1000 * 1000,
    // A batch spans several time slices, so that the median cannot hide the cost of losing one.
    BATCH_NS = 8 * 1000 * 1000,
    MIN_SAMPLES = 5,
    MAX_SAMPLES = 1000,
    SMOKE_REPETITIONS = 3,
};

bool bench_smoke;

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, int count, double fraction)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    double place = fraction * (count - 1);
    int below = (int)place;
    int above = below + 1 < count ? below + 1 : below;
    return values[below] + (values[above] - values[below]) * (place - below);
}

double bench_median_of(double (*run)(void *context), void *context)
{
    if (bench_smoke)
        return run(context);
    uint64_t start = bench_now_ns();
    do
        run(context);
    while (bench_now_ns() - start < WARM_UP_NS);

    double samples[MAX_SAMPLES];
    int count = 0;
    start = bench_now_ns();
    while (count < MIN_SAMPLES || (count < MAX_SAMPLES && bench_now_ns() - start < MEASURE_NS))
        samples[count++] = run(context);
    return quantile(samples, count, 0.5);
}

struct batch {
    void (*run)(void *context, uint64_t repetitions);
    void *context;
    uint64_t repetitions, total;
};

static double time_batch(void *context)
{
    struct batch *batch = context;
    uint64_t start = bench_now_ns();
    batch->run(batch->context, batch->repetitions);
    uint64_t took = bench_now_ns() - start;
    double each = (double)took / (double)batch->repetitions;
    batch->total += batch->repetitions;
    if (took < BATCH_NS)
        batch->repetitions *= 2;
    return each;
}

double bench_time(void (*run)(void *context, uint64_t repetitions), void *context, uint64_t *total)
{
    struct batch batch = {run, context, bench_smoke ? SMOKE_REPETITIONS : 1, 0};
    // The first call may compile a kernel, which would use up the time for warming up.
    time_batch(&batch);
    double median = bench_median_of(time_batch, &batch);
    if (total)
        *total += batch.total;
    return median;
}

__attribute__((noreturn)) static void end_with(int status, const char *format, va_list arguments)
{
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    _exit(status);
}

void bench_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end_with(EXIT_SKIPPED, format, arguments);
}

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end_with(EXIT_FAILURE, format, arguments);
}

void *bench_alloc(size_t size)
{
    void *memory = NULL;
    REQUIRE(posix_memalign(&memory, CACHE_LINE, size) == 0);
    return memset(memory, 0, size);
}

double bench_run_program(const char *const *arguments)
{
    struct series series = {0};
    run_process(arguments, &series);
    if (series.outcome == SKIPPED)
        bench_skip("%s", series.reason);
    if (series.outcome == FAILED)
        bench_fail("%s", series.reason);
    return series.values[0];
}

int bench_cpu_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return (int)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT(&allowed);
}
