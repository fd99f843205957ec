#include "features/benchmark/benchmark.h"

#include "core/life/open.h"
#include "core/module/kernel_find.h"
#include "core/stream/wait.h"
#include "core/work/event.h"
#include "core/work/event_time.h"
#include "core/work/launch.h"
#include "core/work/launch_check.h"
#include "features/benchmark/samples.h"

#include <string.h>

#define TIME_BUDGET_NS UINT64_C(1000000000)
enum { MAX_HOOK_BLOCK = 64 };

/// The kernel or one of its hooks.
struct step {
    anydsl_launch_t launch;
    const struct kernel *kernel; // NULL for an absent hook.
    const char *role;
};

struct benchmark {
    int32_t id;
    struct stream *stream;
    const anydsl_benchmark_options_t *options;
    struct benchmark_observer observer;
    struct step setup, timed, cleanup;
    void **shared_values; // On the host, the one copy of the arguments.
    anydsl_event_t start, end;
    bool owes_cleanup;
    struct samples samples;
};

static anydsl_status_t in_role(const struct step *step, anydsl_status_t status)
{
    return status != ANYDSL_OK && step->role ? fail(status, "%s: %s", step->role, error_message())
                                             : status;
}

static anydsl_status_t check_step(const struct device *device, const struct step *step)
{
    struct layout *layout = NULL;
    const anydsl_launch_t *launch = &step->launch;
    anydsl_status_t status = launch_check_shape(device->info, step->kernel, launch);
    if (status == ANYDSL_OK)
        status = launch_lay_out(step->kernel, launch, &layout);
    free(layout);
    if (status != ANYDSL_OK)
        error_set("kernel '%s' of '%s': %s", launch->name, launch->file, error_message());
    return status;
}

static anydsl_status_t prepare_hook(const struct benchmark *benchmark, const anydsl_hook_t *hook,
                                    struct step *step)
{
    const anydsl_launch_t *timed = &benchmark->timed.launch;
    struct device *device = stream_device(benchmark->stream);
    if (!hook->name)
        return ANYDSL_OK;
    if (hook->num_args > timed->args.count)
        return fail(ANYDSL_INVALID_ARGUMENT, "it asks for %u arguments, but the kernel has %u",
                    hook->num_args, timed->args.count);
    const char *file = hook->source ? hook->source : timed->file;
    TRY(kernel_find(device, file, hook->name, &step->kernel));

    const struct kernel_info *info = &step->kernel->info;
    const uint32_t items = hook->items ? hook->items : 1;
    uint32_t block = device->platform->uses_host_memory ? 1 : MAX_HOOK_BLOCK;
    while (block > 1 && (items % block != 0 || block > info->max_block_items))
        block /= 2;
    step->launch = (anydsl_launch_t){
        .file = file,
        .name = hook->name,
        .grid = {items, 1, 1},
        .block = {info->required_block[0] ? info->required_block[0] : block, 1, 1},
        .args = timed->args};
    step->launch.args.count = hook->num_args;
    return check_step(device, step);
}

static anydsl_status_t share_arguments(struct benchmark *benchmark)
{
    const anydsl_args_t *args = &benchmark->timed.launch.args;
    benchmark->shared_values = calloc(args->count + 1, sizeof *benchmark->shared_values);
    if (!benchmark->shared_values)
        return fail_memory();
    for (uint32_t i = 0; i < args->count; i++) {
        if (!args->data[i] && args->sizes[i] > 0)
            return fail(ANYDSL_INVALID_ARGUMENT, "the address of argument %u is NULL", i);
        const uint64_t alignment = max_u64(args->aligns ? args->aligns[i] : 0, CACHE_LINE);
        const uint32_t padded = args->alloc_sizes ? args->alloc_sizes[i] : args->sizes[i];
        const size_t size = align_up(max_u64(padded, 1), alignment);
        void *value = benchmark->shared_values[i] = aligned_alloc(alignment, size);
        if (!value)
            return fail_memory();
        memset(value, 0, size);
        if (args->sizes[i] > 0)
            memcpy(value, args->data[i], args->sizes[i]);
    }
    return ANYDSL_OK;
}

/// Builds and checks all three kernels, so that a mistake in one shows before any has run.
static anydsl_status_t prepare(struct benchmark *benchmark, const anydsl_launch_t *launch)
{
    const anydsl_benchmark_options_t *options = benchmark->options;
    TRY(stream_get(benchmark->id, &benchmark->stream));
    TRY(launch_check_request(launch));
    if (options->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the options' `next` must be NULL");
    if (launch_is_empty(launch))
        return fail(ANYDSL_INVALID_ARGUMENT, "the grid is empty, so there is nothing to time");
    benchmark->timed.launch = *launch;
    struct device *device = stream_device(benchmark->stream);
    TRY(kernel_find(device, launch->file, launch->name, &benchmark->timed.kernel));
    TRY(check_step(device, &benchmark->timed));
    TRY(in_role(&benchmark->setup, prepare_hook(benchmark, &options->setup, &benchmark->setup)));
    TRY(in_role(&benchmark->cleanup,
                prepare_hook(benchmark, &options->cleanup, &benchmark->cleanup)));

    if (device->platform->uses_host_memory)
        TRY(share_arguments(benchmark));
    TRY(event_create(device, &benchmark->start));
    TRY(event_create(device, &benchmark->end));
    return stream_wait(benchmark->stream, benchmark->id, WAIT_FOR_STREAM);
}

static anydsl_status_t enqueue(const struct benchmark *benchmark, const struct step *step)
{
    if (!benchmark->shared_values)
        return launch_enqueue(benchmark->id, &step->launch);
    struct command *command = NULL;
    TRY(stream_begin(benchmark->stream, benchmark->id, COMMAND_LAUNCH, 0, &command));
    command->diagnostic_id = step->kernel->diagnostic_id;
    command->launch = (struct launch){.kernel = step->kernel->info.kernel,
                                      .name = step->kernel->name,
                                      .shared_bytes = step->launch.shared_bytes,
                                      .count = step->launch.args.count,
                                      .values = benchmark->shared_values};
    memcpy(command->launch.grid, step->launch.grid, sizeof step->launch.grid);
    memcpy(command->launch.block, step->launch.block, sizeof step->launch.block);
    return stream_commit(benchmark->stream, command);
}

static anydsl_status_t run_hook(const struct benchmark *benchmark, const struct step *hook)
{
    if (!hook->kernel)
        return ANYDSL_OK;
    TRY(in_role(hook, enqueue(benchmark, hook)));
    return in_role(hook, stream_wait(benchmark->stream, benchmark->id, WAIT_FOR_STREAM));
}

static void do_nothing(void *user)
{
    (void)user;
}

static anydsl_status_t time_kernel(const struct benchmark *benchmark, uint64_t *ns)
{
    struct stream *stream = benchmark->stream;
    // Wakes the thread that runs host kernels, so that the clock starts after it has.
    if (stream_device(stream)->platform->is_synchronous)
        TRY(stream_enqueue_callback(stream, benchmark->id, do_nothing, NULL));
    TRY(event_record(stream, benchmark->id, benchmark->start));
    TRY(enqueue(benchmark, &benchmark->timed));
    TRY(event_record(stream, benchmark->id, benchmark->end));
    TRY(event_wait(NULL, benchmark->end, UINT64_MAX));
    TRY(event_elapsed(NULL, benchmark->start, benchmark->end, ns));
    return *ns != UINT64_MAX ? ANYDSL_OK
                             : fail(ANYDSL_DRIVER_ERROR, "the device gave no time for the run");
}

static anydsl_status_t clean_up(struct benchmark *benchmark)
{
    benchmark->owes_cleanup = false;
    return run_hook(benchmark, &benchmark->cleanup);
}

static anydsl_status_t run_once(struct benchmark *benchmark, uint32_t run)
{
    const anydsl_benchmark_options_t *options = benchmark->options;
    const struct benchmark_observer *observer = &benchmark->observer;
    benchmark->owes_cleanup = true;
    if (run == 0 || options->setup.every_run)
        TRY(run_hook(benchmark, &benchmark->setup));
    if (observer->before && observer->before(observer->user, run))
        return fail(ANYDSL_CANCELLED, "cancelled by the observer before run %u", run);
    uint64_t ns = 0;
    TRY(time_kernel(benchmark, &ns));
    if (run > 0)
        TRY(samples_add(&benchmark->samples, ns));
    if (observer->after && observer->after(observer->user, run, run > 0 ? ns : 0))
        return fail(ANYDSL_CANCELLED, "cancelled by the observer after run %u", run);
    return options->cleanup.every_run ? clean_up(benchmark) : ANYDSL_OK;
}

static anydsl_status_t run_all(struct benchmark *benchmark)
{
    struct samples *samples = &benchmark->samples;
    const uint32_t iterations = benchmark->options->iterations;
    TRY(run_once(benchmark, 0));
    const uint64_t deadline_ns = clock_ns() + TIME_BUDGET_NS;
    do {
        TRY(run_once(benchmark, samples->count + 1));
    } while (iterations ? samples->count < iterations
                        : !samples_are_stable(samples) && clock_ns() < deadline_ns);
    return benchmark->owes_cleanup ? clean_up(benchmark) : ANYDSL_OK;
}

static void free_values(void *values)
{
    for (void **value = values; value && *value; value++)
        free(*value);
    free(values);
}

/// Leaves nothing queued that uses the shared arguments, and keeps the first failure.
static anydsl_status_t recover(struct benchmark *benchmark, anydsl_status_t status)
{
    struct failure *first = failure_capture(status);
    stream_wait(benchmark->stream, benchmark->id, WAIT_FOR_STREAM);
    clean_up(benchmark);
    // Those waits are refused where they would deadlock, and then the stream outlasts this call.
    if (thread_waiter && benchmark->shared_values &&
        stream_enqueue_callback(benchmark->stream, benchmark->id, free_values,
                                benchmark->shared_values) == ANYDSL_OK)
        benchmark->shared_values = NULL;
    failure_raise(first);
    failure_release(first);
    return status;
}

anydsl_status_t benchmark_run(int32_t id, const anydsl_launch_t *launch,
                              const anydsl_benchmark_options_t *options,
                              struct benchmark_observer observer, anydsl_timing_t *timing)
{
    static const anydsl_benchmark_options_t defaults;
    struct benchmark benchmark = {.id = id,
                                  .options = options ? options : &defaults,
                                  .observer = observer,
                                  .setup.role = "setup",
                                  .cleanup.role = "cleanup"};
    anydsl_status_t status = prepare(&benchmark, launch);
    if (status == ANYDSL_OK)
        status = run_all(&benchmark);
    if (benchmark.owes_cleanup)
        status = recover(&benchmark, status);
    *timing = status == ANYDSL_OK ? samples_summarize(&benchmark.samples) : (anydsl_timing_t){0};

    if (benchmark.start)
        event_destroy(stream_device(benchmark.stream), benchmark.start);
    if (benchmark.end)
        event_destroy(stream_device(benchmark.stream), benchmark.end);
    free_values(benchmark.shared_values);
    text_free(&benchmark.samples.storage);
    return status;
}
