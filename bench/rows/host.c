// Loading the library, and events and memory on the host.
#include "bench.h"
#include "library.h"

#include <anydsl_runtime.h>

#include <string.h>

enum { MIB = 1 << 20, PAGE = 4096 };

static double load_once(void *arguments)
{
    return bench_run_program(arguments);
}

/// `variant` names a library, or NULL for ours, and a symbol.
static double measure_load(const void *work, const void *variant)
{
    (void)work;
    const char *const *library_and_symbol = variant;
    const char *library = library_and_symbol[0] ? library_and_symbol[0] : library_path();
    const char *arguments[] = {LOAD_PROGRAM, library, library_and_symbol[1], NULL};
    return bench_median_of(load_once, arguments);
}

// ---- Events -------------------------------------------------------------------------------------

struct timer {
    anydsl_event_t start, end;
    uint64_t timed_us; // The sum of all intervals.
};

static void record_event(void *context, uint64_t repetitions)
{
    anydsl_event_t end = ((const struct timer *)context)->end;
    for (uint64_t i = 0; i < repetitions; i++)
        anydsl_record_event(ANYDSL_HOST, end);
}

static void read_clock(void *context, uint64_t repetitions)
{
    (void)context;
    struct timespec now;
    for (uint64_t i = 0; i < repetitions; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

static void time_with_events(void *context, uint64_t repetitions)
{
    struct timer timer = *(struct timer *)context;
    for (uint64_t i = 0; i < repetitions; i++) {
        anydsl_record_event(ANYDSL_HOST, timer.start);
        anydsl_record_event(ANYDSL_HOST, timer.end);
        anydsl_sync_event(ANYDSL_HOST, timer.end);
        uint64_t took_us = anydsl_query_us_event(ANYDSL_HOST, timer.start, timer.end);
        REQUIRE(took_us != UINT64_MAX);
        timer.timed_us += took_us;
    }
    *(struct timer *)context = timer;
}

static void time_with_clock(void *context, uint64_t repetitions)
{
    uint64_t timed_us = 0;
    for (uint64_t i = 0; i < repetitions; i++) {
        uint64_t start = bench_now_ns();
        timed_us += (bench_now_ns() - start) / 1000;
    }
    ((struct timer *)context)->timed_us += timed_us;
}

static double measure_timer(const void *work, const void *variant)
{
    (void)work;
    void (*repeat)(void *, uint64_t) = (void (*)(void *, uint64_t))variant;
    struct timer timer = {anydsl_create_event(ANYDSL_HOST), anydsl_create_event(ANYDSL_HOST), 0};
    double cost = bench_time(repeat, &timer, NULL);

    uint64_t before = bench_now_ns();
    timer.timed_us = 0;
    repeat(&timer, 1);
    uint64_t after = bench_now_ns();
    REQUIRE(timer.timed_us <= (after - before) / 1000 + 1);
    if (repeat == record_event || repeat == time_with_events) {
        uint64_t recorded = 0;
        uint64_t error = 0;
        REQUIRE_OK(anydsl_get_event_time(timer.end, &recorded, &error));
        REQUIRE(before <= recorded + error && recorded <= after + error);
    }
    return cost;
}

// ---- Memory -------------------------------------------------------------------------------------

static void *alloc_ours(size_t size)
{
    return anydsl_alloc(ANYDSL_HOST, (int64_t)size);
}

static void release_ours(void *memory)
{
    anydsl_release(ANYDSL_HOST, memory);
}

static void *copy_ours(void *to, const void *from, size_t size)
{
    anydsl_copy(ANYDSL_HOST, from, 0, ANYDSL_HOST, to, 0, (int64_t)size);
    return to;
}

struct allocator {
    void *(*alloc)(size_t size);
    void (*release)(void *memory);
    void *(*copy)(void *to, const void *from, size_t size);
};

struct memory_trial {
    const struct allocator *allocator;
    size_t size;
    uint64_t *from, *to;
};

static void repeat_alloc(void *context, uint64_t repetitions)
{
    const struct memory_trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        char *memory = trial->allocator->alloc(trial->size);
        REQUIRE(memory);
        for (size_t offset = 0; offset < trial->size; offset += PAGE)
            memory[offset] = 1;
        bench_keep(memory);
        REQUIRE(memory[0] == 1 && memory[trial->size - PAGE] == 1);
        trial->allocator->release(memory);
    }
}

static double measure_alloc(const void *work, const void *allocator)
{
    (void)work;
    struct memory_trial trial = {.allocator = allocator, .size = bench_size(64UL * MIB, MIB)};
    return bench_time(repeat_alloc, &trial, NULL);
}

static void repeat_copy(void *context, uint64_t repetitions)
{
    const struct memory_trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        trial->from[0]++;
        trial->allocator->copy(trial->to, trial->from, trial->size);
    }
}

/// Both contenders copy between the same kind of memory.
static double measure_copy(const void *work, const void *allocator)
{
    (void)work;
    size_t size = bench_size(256UL * MIB, MIB);
    struct memory_trial trial = {allocator, size, alloc_ours(size), alloc_ours(size)};
    REQUIRE(trial.from && trial.to);
    for (size_t i = 0; i < size / sizeof *trial.from; i++)
        trial.from[i] = i;
    double cost = bench_time(repeat_copy, &trial, NULL);
    REQUIRE(memcmp(trial.from, trial.to, size) == 0);
    release_ours(trial.from);
    release_ours(trial.to);
    return cost;
}

static const struct allocator ours = {alloc_ours, release_ours, copy_ours};
static const struct allocator libc = {malloc, free, memcpy};

static const struct row rows[] = {
    {.name = "host/load",
     .title = "Load the library and allocate once",
     .limit = 3,
     .contenders = {{"ours", measure_load, (const char *[]){NULL, "anydsl_alloc"}},
                    {"dlopen of zlib", measure_load, (const char *[]){"libz.so.1", "crc32"}}}},
    {.name = "host/record",
     .title = "Record a host event",
     .limit = 1.25,
     .contenders = {{"ours", measure_timer, (void *)record_event},
                    {"clock_gettime", measure_timer, (void *)read_clock}}},
    {.name = "host/interval",
     .title = "Record two host events, sync and query",
     .limit = 1.25,
     .contenders = {{"ours", measure_timer, (void *)time_with_events},
                    {"two clock_gettime", measure_timer, (void *)time_with_clock}}},
    {.name = "host/alloc",
     .title = "Allocate, touch and release 64 MiB",
     .limit = 0.05,
     .contenders = {{"ours", measure_alloc, &ours}, {"malloc", measure_alloc, &libc}}},
    {.name = "host/copy",
     .title = "Copy 256 MiB on the host",
     .limit = 1.05,
     .contenders = {{"ours", measure_copy, &ours}, {"memcpy", measure_copy, &libc}}},
};
BENCH_ROWS(rows)
