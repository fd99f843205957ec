// What a file of rows needs. A row times one piece of work for several contenders: ours first, then
// its peers. Every measurement runs in a new process.
//
// To add a topic, write a file under rows/ that ends in BENCH_ROWS, and list it in CMakeLists.txt.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum { MAX_CONTENDERS = 10, EXIT_SKIPPED = 77 };

struct contender {
    const char *name;
    /// Returns the cost in the row's unit. Gets the row's `work` and this contender's `variant`.
    double (*measure)(const void *work, const void *variant);
    const void *variant;
};

struct row {
    const char *name;  // For the command line, as topic/what.
    const char *title; // For the table.
    const char *unit;  // NULL for nanoseconds.
    double limit;      // On ours over the best peer; on ours itself without peers; 0 for none.
    const void *work;
    struct contender contenders[MAX_CONTENDERS];
};

/// Adds an array of rows to the suite, in the order in which the files are linked.
#define BENCH_ROWS(array)                                                                          \
    __attribute__((constructor)) static void add_these_rows(void)                                  \
    {                                                                                              \
        bench_add_rows(array, sizeof(array) / sizeof((array)[0]));                                 \
    }
void bench_add_rows(const struct row *rows, size_t count);

/// Set when only results are checked. Rows then shrink their work.
extern bool bench_smoke;

static inline size_t bench_size(size_t full, size_t smoke)
{
    return bench_smoke ? smoke : full;
}

/// Calls `run` with a number of repetitions, first to warm up and then in timed batches, and
/// returns the median nanoseconds per repetition. Adds all repetitions to `total`, unless that is
/// NULL.
double bench_time(void (*run)(void *context, uint64_t repetitions), void *context, uint64_t *total);

/// As `bench_time`, for work with parts that do not count: `run` returns the nanoseconds that do.
double bench_median_of(double (*run)(void *context), void *context);

/// The value that the given fraction of `values` lies below. Sorts them.
double quantile(double *values, int count, double fraction);

/// Ends the measurement, and leaves this contender out with a reason.
__attribute__((noreturn, format(printf, 1, 2))) void bench_skip(const char *format, ...);

/// Ends the measurement, and fails the suite.
__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

/// Fails the suite unless a result is right.
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : bench_fail("%s:%d: not true: %s", __FILE__, __LINE__, #condition))

/// For calls of the runtime that return a status.
#define REQUIRE_OK(call)                                                                           \
    ((call) == ANYDSL_OK ? (void)0 : bench_fail("%s: %s", #call, anydsl_last_error()))

/// Zeroed memory, aligned to a cache line. Never NULL.
void *bench_alloc(size_t size);

/// Runs a program that prints one number, and returns it. Skips or fails as the program does.
double bench_run_program(const char *const *arguments);

/// The CPUs that this process may run on. Every contender gets this many threads.
int bench_cpu_count(void);

static inline uint64_t bench_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t bench_now_ns(void)
{
    return bench_clock_ns(CLOCK_MONOTONIC);
}

/// Keeps the compiler from dropping or merging the work that led to `pointer`'s memory.
static inline void bench_keep(const void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}
