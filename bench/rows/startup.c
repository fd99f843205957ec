// The time to a first result, with a warm kernel cache or a cold one.
#include "add.h"
#include "bench.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct start {
    int32_t platform;
    const char *file, *source;
    const char *target; // If set, the result is a binary for it, which takes no GPU.
};

static const char c_source[] =
    "int add(void *const *args, const anydsl_block_t *block)\n"
    "{ **(uint32_t **)args[0] += *(uint32_t *)args[1] * *(uint32_t *)args[2]; return 0; }\n";
static const char opencl_source[] =
    "__kernel void add(__global uint *sum, uint a, uint b) { *sum += a * b; }\n";
static const char cuda_source[] =
    "extern \"C\" __global__ void add(unsigned *sum, unsigned a, unsigned b) { *sum += a * b; }\n";
static const char hsa_source[] =
    "define amdgpu_kernel void @add(ptr addrspace(1) %sum, i32 %a, i32 %b) {\n"
    "  %product = mul i32 %a, %b\n"
    "  %old = atomicrmw add ptr addrspace(1) %sum, i32 %product monotonic\n"
    "  ret void\n"
    "}\n";

static void compile(const struct start *start)
{
    const anydsl_compile_options_t options = {.target = start->target};
    anydsl_artifact_t *artifact = NULL;
    anydsl_status_t status =
        anydsl_create_artifact(start->platform, start->file, &options, &artifact);
    if (status == ANYDSL_NOT_FOUND || status == ANYDSL_NO_DEVICE)
        bench_skip("%s", anydsl_last_error());
    REQUIRE_OK(status);
    free(artifact);
}

static void launch(const struct start *start)
{
    int32_t index = 0;
    while (index < anydsl_device_count(start->platform) &&
           !anydsl_device_check_feature_support(ANYDSL_DEVICE(start->platform, index), "event"))
        index++;
    if (index == anydsl_device_count(start->platform))
        bench_skip("there is no such device");
    const int32_t dev = ANYDSL_DEVICE(start->platform, index);
    uint32_t sum = 41;
    void *data = anydsl_alloc(dev, sizeof sum);
    anydsl_copy(ANYDSL_HOST, &sum, 0, dev, data, 0, sizeof sum);
    launch_add(dev, start->file, data);
    anydsl_copy(dev, data, 0, ANYDSL_HOST, &sum, 0, sizeof sum);
    REQUIRE(sum == 42);
    anydsl_release(dev, data);
}

/// Times a first result in a new process, loading the driver included. Negative if that ended
/// early.
static double time_in_child(const struct start *start, int *status)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    double ns = -1;
    pid_t child = fork();
    if (child == 0) {
        uint64_t begin_ns = bench_now_ns();
        (start->target ? compile : launch)(start);
        ns = (double)(bench_now_ns() - begin_ns);
        exit(write(ends[1], &ns, sizeof ns) == sizeof ns ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[1]);
    REQUIRE(child > 0 && read(ends[0], &ns, sizeof ns) >= 0 && waitpid(child, status, 0) == child);
    close(ends[0]);
    return ns;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

struct setting {
    bool is_warm, has_driver_cache;
    int other_kernels; // In OpenCL C, and never launched.
};

static double measure(const void *work, const void *variant)
{
    const struct start *start = work;
    const struct setting *setting = variant;
    char folder[] = P_tmpdir "/bench-start-XXXXXX";
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    REQUIRE(setenv("ANYDSL_CACHE_DIR", folder, 1) == 0 && unsetenv("ANYDSL_CACHE") == 0 &&
            setenv("POCL_CACHE_DIR", folder, 1) == 0 &&
            setenv("POCL_KERNEL_CACHE", setting->has_driver_cache ? "1" : "0", 1) == 0 &&
            setenv("CUDA_CACHE_DISABLE", "1", 1) == 0);
    FILE *file = fopen(start->file, "w");
    REQUIRE(file && fputs(start->source, file) >= 0);
    for (int i = 0; i < setting->other_kernels; i++)
        REQUIRE(fprintf(file, "kernel void k%d(global float *x) { *x = sin(*x + %d); }\n", i, i) >
                0);
    REQUIRE(fclose(file) == 0);

    int status = 0;
    double ns = time_in_child(start, &status);
    if (setting->is_warm && status == 0)
        ns = time_in_child(start, &status);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    // The child has said why.
    if (status != 0)
        exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    return ns;
}

static const struct setting warm = {.is_warm = true}, cold = {0};
static const struct setting one_kernel = {.has_driver_cache = true};
static const struct setting forty_kernels = {.has_driver_cache = true, .other_kernels = 39};

#define START_ROW(row_name, row_title, ...)                                                        \
    {                                                                                              \
        .name = (row_name), .title = (row_title), .limit = 0.2,                                    \
        .work = &(const struct start){__VA_ARGS__},                                                \
        .contenders = {{"ours", measure, &warm}, {"cold cache", measure, &cold}},                  \
    }

/// The uncertainty with which a fresh OpenCL event is placed on the host's clock.
static double measure_timeline_error(const void *work, const void *variant)
{
    (void)work, (void)variant;
    const int32_t dev = ANYDSL_DEVICE(ANYDSL_OPENCL, 0);
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        bench_skip("there is no OpenCL device");
    anydsl_event_t event = anydsl_create_event(dev);
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL); // Past the first reading.
    const uint64_t before_ns = bench_now_ns();
    anydsl_record_event(dev, event);
    anydsl_sync_event(dev, event);
    const uint64_t after_ns = bench_now_ns();
    uint64_t ns = 0;
    uint64_t error_ns = 0;
    REQUIRE_OK(anydsl_get_event_time(event, &ns, &error_ns));
    REQUIRE(ns + error_ns >= before_ns && ns - error_ns <= after_ns);
    return (double)error_ns / 1000;
}

static const struct row rows[] = {
    START_ROW("start/cpu", "First CPU result, warm cache", ANYDSL_HOST, "add.c", c_source, NULL),
    START_ROW("start/opencl", "First OpenCL result, warm cache", ANYDSL_OPENCL, "add.cl",
              opencl_source, NULL),
    START_ROW("start/cuda", "First CUDA result, warm cache", ANYDSL_CUDA, "add.cu", cuda_source,
              NULL),
    START_ROW("start/hsa", "First HSA result, warm cache", ANYDSL_HSA, "add.amdgpu", hsa_source,
              NULL),
    START_ROW("start/cubin", "First cubin for sm_80, warm cache", ANYDSL_CUDA, "add.cu",
              cuda_source, "sm_80"),
    START_ROW("start/hsaco", "First code object for gfx90a, warm cache", ANYDSL_HSA, "add.amdgpu",
              hsa_source, "gfx90a"),
    {"start/opencl-40", "First OpenCL result from a file of 40 kernels, cold caches", .limit = 1.5,
     .work = &(const struct start){ANYDSL_OPENCL, "add.cl", opencl_source, NULL},
     .contenders = {{"ours", measure, &forty_kernels}, {"1 kernel", measure, &one_kernel}}},
    {"opencl/timeline", "Error of an OpenCL event on the host's clock", "us", .limit = 50,
     .contenders = {{"ours", measure_timeline_error, NULL}}},
};
BENCH_ROWS(rows)
