// Launches on the CPU and on OpenCL.
#include "bench.h"
#include "tiny.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct trial {
    void (*pattern)(struct trial *trial); // What one repetition does.
    const struct launcher *launcher;
    uint64_t launches;
};

static void burst_of(struct trial *trial, void (*launch)(uint32_t amount))
{
    for (size_t i = bench_size(TINY_BURST, 10); i > 0; i--)
        launch((uint32_t)trial->launches++);
    trial->launcher->finish();
}

static void burst(struct trial *trial)
{
    burst_of(trial, trial->launcher->launch);
}

static void struct_burst(struct trial *trial)
{
    burst_of(trial, trial->launcher->launch_with_struct);
}

static void round_trip(struct trial *trial)
{
    trial->launcher->launch((uint32_t)trial->launches++);
    trial->launcher->finish();
}

static void timed(struct trial *trial)
{
    REQUIRE(trial->launcher->launch_timed((uint32_t)trial->launches++) != UINT64_MAX);
}

static uint64_t hand_overs;

static void count_hand_over(void)
{
    hand_overs++;
}

static void hand_over(struct trial *trial)
{
    trial->launcher->launch_and_hand_over((uint32_t)trial->launches++, count_hand_over);
    REQUIRE(hand_overs == trial->launches);
}

static void repeat_pattern(void *context, uint64_t repetitions)
{
    struct trial *trial = context;
    for (uint64_t i = 0; i < repetitions; i++)
        trial->pattern(trial);
}

/// The cost per launch.
static double measure_launches(const void *pattern, const void *opener)
{
    if (!opener)
        peer_missing("The OpenCL loader");
    struct trial trial = {(void (*)(struct trial *))pattern, ((launcher_opener *)opener)(), 0};
    uint64_t runs = 0;
    double cost = bench_time(repeat_pattern, &trial, &runs);
    REQUIRE(trial.launcher->read_total() == expected_total(trial.launches));
    return cost * (double)runs / (double)trial.launches;
}

static double measure_traced(const void *pattern, const void *opener)
{
    char path[] = P_tmpdir "/bench-trace-XXXXXX";
    int descriptor = mkstemp(path);
    REQUIRE(descriptor >= 0 && close(descriptor) == 0 && setenv("ANYDSL_TRACE", path, 1) == 0);
    double cost = measure_launches(pattern, opener);
    struct stat trace;
    REQUIRE(stat(path, &trace) == 0 && unlink(path) == 0 && trace.st_size > 0);
    return cost;
}

// ---- Saxpy --------------------------------------------------------------------------------------

struct saxpy {
    void (*run)(float a, const float *x, float *y, int64_t count);
    float *x, *y;
    size_t count;
};

static void our_saxpy(float a, const float *x, float *y, int64_t count)
{
    static const uint32_t block[] = {1024, 1, 1};
    static const uint32_t sizes[] = {sizeof a, sizeof x, sizeof y};
    static const uint8_t kinds[] = {ANYDSL_ARG_VALUE, ANYDSL_ARG_POINTER, ANYDSL_ARG_POINTER};
    const uint32_t grid[] = {(uint32_t)count, 1, 1};
    void *args[] = {&a, &x, &y};
    anydsl_launch_kernel(ANYDSL_HOST, "host.c", "saxpy", grid, block, args, sizes, sizes, sizes,
                         kinds, 3);
    anydsl_synchronize(ANYDSL_HOST);
}

static void repeat_saxpy(void *context, uint64_t repetitions)
{
    const struct saxpy *saxpy = context;
    for (uint64_t i = 0; i < repetitions; i++)
        saxpy->run(2, saxpy->x, saxpy->y, (int64_t)saxpy->count);
}

/// Both contenders work on the same kind of memory, with whole numbers that floats hold exactly.
static double measure_saxpy(const void *work, const void *run)
{
    (void)work;
    enum { PERIOD = 7 };
    if (!run)
        peer_missing("OpenMP");
    enter_kernel_folder();
    const size_t bytes = bench_size(128 << 20, 1 << 20);
    struct saxpy saxpy = {(void (*)(float, const float *, float *, int64_t))run,
                          anydsl_alloc(ANYDSL_HOST, (int64_t)bytes),
                          anydsl_alloc(ANYDSL_HOST, (int64_t)bytes), bytes / sizeof(float)};
    REQUIRE(saxpy.x && saxpy.y);
    for (size_t i = 0; i < saxpy.count; i++) {
        saxpy.x[i] = (float)(i % PERIOD);
        saxpy.y[i] = 1;
    }
    uint64_t runs = 0;
    double cost = bench_time(repeat_saxpy, &saxpy, &runs);
    for (size_t i = 0; i < saxpy.count; i++)
        REQUIRE(saxpy.y[i] == (float)(1 + 2 * runs * (i % PERIOD)));
    anydsl_release(ANYDSL_HOST, saxpy.x);
    anydsl_release(ANYDSL_HOST, saxpy.y);
    return cost;
}

#define OPENCL_ROW(row_name, row_title, row_limit, run)                                            \
    {                                                                                              \
        .name = (row_name), .title = (row_title), .limit = (row_limit), .work = (void *)(run),     \
        .contenders = {{"ours", measure_launches, (void *)open_our_opencl},                        \
                       {"hand-written", measure_launches, (void *)open_raw_opencl}},               \
    }

static const struct row rows[] = {
    {.name = "cpu/round-trip",
     .title = "Tiny CPU kernel: launch and synchronize",
     .limit = 0.1,
     .work = (void *)round_trip,
     .contenders = {{"ours", measure_launches, (void *)open_our_cpu},
                    {"PoCL", measure_launches, (void *)open_raw_pocl}}},
    {.name = "cpu/saxpy",
     .title = "CPU saxpy kernel on 256 MiB",
     .limit = 1.05,
     .contenders = {{"ours", measure_saxpy, (void *)our_saxpy},
                    {"OpenMP", measure_saxpy, (void *)openmp_saxpy}}},
    {.name = "cpu/traced",
     .title = "CPU launch in a burst, with tracing",
     .limit = 1.1,
     .work = (void *)burst,
     .contenders = {{"ours", measure_traced, (void *)open_our_cpu},
                    {"without tracing", measure_launches, (void *)open_our_cpu}}},
    {.name = "opencl/burst-path",
     .title = "OpenCL launch in a burst, by absolute file name",
     .limit = 1.1,
     .work = (void *)burst,
     .contenders = {{"ours", measure_launches, (void *)open_our_opencl_by_path},
                    {"hand-written", measure_launches, (void *)open_raw_opencl}}},
    {.name = "opencl/burst-handle",
     .title = "OpenCL launch in a burst, by function handle",
     .limit = 1.05,
     .work = (void *)burst,
     .contenders = {{"ours", measure_launches, (void *)open_our_opencl_by_handle},
                    {"hand-written", measure_launches, (void *)open_raw_opencl}}},
    OPENCL_ROW("opencl/struct", "OpenCL launch in a burst, with a struct argument", 1.25,
               struct_burst),
    OPENCL_ROW("opencl/round-trip", "OpenCL launch and synchronize", 1.05, round_trip),
    OPENCL_ROW("opencl/timed", "OpenCL launch timed by two events", 1.1, timed),
    OPENCL_ROW("opencl/cross-wait", "OpenCL launch, then host work that waits for it", 1,
               hand_over),
};
BENCH_ROWS(rows)
