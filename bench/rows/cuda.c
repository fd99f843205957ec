// CUDA beside the raw Driver API, on the first GPU.
#include "bench.h"
#include "cuda/kernel.h"

#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };

static void *driver;

static void *find(const char *name)
{
    void *function = dlsym(driver, name);
    REQUIRE(function);
    return function;
}

/// Calls the driver's function, which each place looks up once.
#define RAW(name, suffix, version, ...)                                                            \
    do {                                                                                           \
        static PFN_##name##_v##version function;                                                   \
        if (!function)                                                                             \
            function = (PFN_##name##_v##version)find(#name suffix);                                \
        REQUIRE(function(__VA_ARGS__) == CUDA_SUCCESS);                                            \
    } while (0)

static const bool ours = true, raw = false;

struct state {
    bool ours;
    void *data;
    size_t size;
    anydsl_event_t event;
    CUstream stream;
    CUevent raw_event;
    CUfunction add;
    void *host;
    bool upload;
};

static void start_raw(struct state *state)
{
    CUcontext context = NULL;
    CUmodule module = NULL;
    CUdeviceptr data = 0;
    RAW(cuDevicePrimaryCtxRetain, "", 7000, &context, 0);
    RAW(cuCtxPushCurrent, "_v2", 4000, context);
    state->stream = CU_STREAM_LEGACY; // As for a plain id.
    RAW(cuEventCreate, "", 2000, &state->raw_event, CU_EVENT_DEFAULT);
    RAW(cuModuleLoadDataEx, "", 2010, &module, kernel_source, 0, NULL, NULL);
    RAW(cuModuleGetFunction, "", 2000, &state->add, module, "add");
    RAW(cuMemAlloc, "_v2", 3020, &data, state->size);
    state->data = (void *)data;
}

static struct state start(const void *variant, size_t size)
{
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver || ((PFN_cuInit_v2000)find("cuInit"))(0) != CUDA_SUCCESS)
        bench_skip("there is no NVIDIA GPU");
    if (!bench_smoke && dlsym(driver, "sim_cuda_control"))
        bench_skip("times on the simulated driver mean nothing");
    struct state state = {.ours = *(const bool *)variant, .size = size};
    if (state.ours) {
        REQUIRE_OK(anydsl_register_file(KERNEL_FILE, kernel_source, strlen(kernel_source)));
        state.data = anydsl_alloc(GPU, (int64_t)size);
        state.event = anydsl_create_event(GPU);
    } else {
        start_raw(&state);
    }
    return state;
}

static void finish(const struct state *state)
{
    if (state->ours)
        anydsl_synchronize(GPU);
    else
        RAW(cuStreamSynchronize, "", 2000, state->stream);
}

static void copy(const struct state *state, void *host, bool upload)
{
    void *from = upload ? host : state->data;
    void *to = upload ? state->data : host;
    if (state->ours) {
        anydsl_copy(upload ? ANYDSL_HOST : GPU, from, 0, upload ? GPU : ANYDSL_HOST, to, 0,
                    (int64_t)state->size);
        return;
    }
    RAW(cuMemcpyAsync, "", 4000, (CUdeviceptr)to, (CUdeviceptr)from, state->size, state->stream);
    finish(state);
}

static void run_launches(void *context, uint64_t repetitions)
{
    struct state *state = context;
    uint32_t one = 1;
    for (uint64_t i = 0; i < repetitions; i++) {
        if (state->ours)
            launch_add(GPU, KERNEL_FILE, state->data);
        else
            RAW(cuLaunchKernel, "", 4000, state->add, 1, 1, 1, 1, 1, 1, 0, state->stream,
                (void *[]){&state->data, &one, &one}, NULL);
    }
    finish(state);
}

static double measure_launch(const void *work, const void *variant)
{
    (void)work;
    uint32_t sum = 0;
    uint64_t launches = 0;
    struct state state = start(variant, sizeof sum);
    copy(&state, &sum, true);
    double ns = bench_time(run_launches, &state, &launches);
    copy(&state, &sum, false);
    REQUIRE(sum == (uint32_t)launches);
    return ns;
}

static void run_records(void *context, uint64_t repetitions)
{
    const struct state *state = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        if (state->ours)
            anydsl_record_event(GPU, state->event);
        else
            RAW(cuEventRecord, "", 2000, state->raw_event, state->stream);
    }
    finish(state);
}

static double measure_record(const void *work, const void *variant)
{
    (void)work;
    struct state state = start(variant, 1);
    double ns = bench_time(run_records, &state, NULL);
    if (state.ours)
        REQUIRE(anydsl_check_event(GPU, state.event));
    else
        RAW(cuEventQuery, "", 2000, state.raw_event);
    return ns;
}

static void run_allocations(void *context, uint64_t repetitions)
{
    const struct state *state = context;
    for (uint64_t i = 0; i < repetitions; i++) {
        if (state->ours) {
            void *block = anydsl_alloc(GPU, BLOCK_BYTES);
            REQUIRE(block);
            anydsl_release(GPU, block);
        } else {
            CUdeviceptr block = 0;
            RAW(cuMemAlloc, "_v2", 3020, &block, BLOCK_BYTES);
            RAW(cuMemFree, "_v2", 3020, block);
        }
    }
}

static double measure_allocation(const void *work, const void *variant)
{
    (void)work;
    struct state state = start(variant, 1);
    return bench_time(run_allocations, &state, NULL);
}

static void run_copies(void *context, uint64_t repetitions)
{
    const struct state *state = context;
    for (uint64_t i = 0; i < repetitions; i++)
        copy(state, state->host, state->upload);
}

static const bool upload = true, download = false;

static double measure_copy(const void *work, const void *variant)
{
    struct state state = start(variant, (size_t)BLOCK_BYTES * (bench_smoke ? 1 : 256));
    uint32_t *words = bench_alloc(state.size);
    const size_t count = state.size / sizeof *words;
    state.host = words;
    state.upload = *(const bool *)work;
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)i;
    if (!state.upload) {
        copy(&state, words, true);
        memset(words, 0, state.size);
    }
    double ns = bench_time(run_copies, &state, NULL);
    if (state.upload) {
        memset(words, 0, state.size);
        copy(&state, words, false);
    }
    for (size_t i = 0; i < count; i++)
        REQUIRE(words[i] == (uint32_t)i);
    free(words);
    return ns;
}

#define BESIDE_RAW(measure) .contenders = {{"ours", measure, &ours}, {"Driver API", measure, &raw}}

static const struct row rows[] = {
    {"cuda/launch", "CUDA launch in a burst", .limit = 1.05, BESIDE_RAW(measure_launch)},
    {"cuda/record", "CUDA event record", .limit = 1.1, BESIDE_RAW(measure_record)},
    {"cuda/allocate", "CUDA allocate and release 1 MiB", .limit = 0.1,
     BESIDE_RAW(measure_allocation)},
    {"cuda/upload", "CUDA copy of 256 MiB from pageable memory", .limit = 1, .work = &upload,
     BESIDE_RAW(measure_copy)},
    {"cuda/download", "CUDA copy of 256 MiB to pageable memory", .limit = 1, .work = &download,
     BESIDE_RAW(measure_copy)},
};
BENCH_ROWS(rows)
