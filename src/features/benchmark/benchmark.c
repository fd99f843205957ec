#include "features/benchmark/benchmark.h"

#include "core/life/open.h"
#include "core/module/files.h"
#include "core/stream/wait.h"
#include "core/work/event.h"
#include "core/work/event_time.h"
#include "core/work/launch.h"
#include "core/work/recording.h"
#include "features/benchmark/samples.h"

#define TIME_BUDGET_NS UINT64_C(1000000000)
enum { MAX_HOOK_BLOCK = 64 };

/// The kernel or one of its hooks.
struct step {
    anydsl_launch_t launch;
    struct recording *checked; // NULL for an absent hook.
    const char *role;
};

struct benchmark {
    int32_t id;
    struct stream *stream;
    const anydsl_benchmark_options_t *options;
    struct benchmark_observer observer;
    struct step setup, timed, cleanup;
    bool shares_arguments; // All three then use the copy in `timed.checked`.
    anydsl_event_t start, end;
    bool needs_cleanup;
    struct samples samples;
};

static anydsl_status_t in_role(const struct step *step, anydsl_status_t status)
{
    return status != ANYDSL_OK && step->role ? fail(status, "%s: %s", step->role, error_message())
                                             : status;
}

/// Without a file, the hook is in the module of the timed function.
static anydsl_status_t acquire_hook(const struct benchmark *benchmark, const char *file,
                                    const char *name, const struct kernel **kernel)
{
    if (file)
        return kernel_acquire(stream_device(benchmark->stream), file, name, kernel);
    struct module *module = recording_kernel(benchmark->timed.checked)->module;
    struct kernel *found = NULL;
    TRY(module_find_kernel(module, name, &found));
    module_retain(module);
    *kernel = found;
    return ANYDSL_OK;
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
    const struct kernel *kernel = NULL;
    TRY(acquire_hook(benchmark, file, hook->name, &kernel));

    const struct kernel_info *info = &kernel->info;
    const uint32_t items = hook->items ? hook->items : 1;
    uint32_t block = device->platform->uses_host_memory ? 1 : MAX_HOOK_BLOCK;
    while (block > 1 && (items % block != 0 || block > info->max_block_items))
        block /= 2;
    step->launch = (anydsl_launch_t){
        .file = file,
        .name = hook->name,
        .grid = {items, 1, 1},
        .block = {info->required_block[0] ? info->required_block[0] : block, 1, 1},
        .args = timed->args,
        .next = timed->next}; // So the hook may leave out what the timed launch does.
    step->launch.args.count = hook->num_args;
    const anydsl_status_t status = recording_create_with(kernel, &step->launch, &step->checked);
    kernel_release(kernel);
    return status;
}

/// Builds and checks all three kernels, so that a mistake in one shows before any has run.
static anydsl_status_t prepare(struct benchmark *benchmark, const anydsl_launch_t *launch)
{
    const anydsl_benchmark_options_t *options = benchmark->options;
    TRY(stream_get(benchmark->id, &benchmark->stream));
    if (options->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the options' `next` must be NULL");
    struct device *device = stream_device(benchmark->stream);
    TRY(recording_create(device, launch, &benchmark->timed.checked));
    if (!benchmark->timed.checked)
        return fail(ANYDSL_INVALID_ARGUMENT, "the grid is empty, so there is nothing to time");
    benchmark->timed.launch = *launch;
    TRY(in_role(&benchmark->setup, prepare_hook(benchmark, &options->setup, &benchmark->setup)));
    TRY(in_role(&benchmark->cleanup,
                prepare_hook(benchmark, &options->cleanup, &benchmark->cleanup)));

    benchmark->shares_arguments = device->platform->uses_host_memory;
    TRY(event_create(device, &benchmark->start));
    TRY(event_create(device, &benchmark->end));
    return stream_wait(benchmark->stream, benchmark->id, WAIT_FOR_STREAM);
}

static anydsl_status_t enqueue(const struct benchmark *benchmark, const struct step *step)
{
    if (!benchmark->shares_arguments)
        return launch_enqueue_kernel(benchmark->stream, benchmark->id,
                                     recording_kernel(step->checked), &step->launch);
    struct command *command = NULL;
    TRY(stream_begin(benchmark->stream, benchmark->id, COMMAND_LAUNCH, 0, &command));
    command->diagnostic_id = recording_kernel(step->checked)->diagnostic_id;
    command->launch = *recording_launch(step->checked);
    command->launch.values = recording_launch(benchmark->timed.checked)->values;
    command->launch.arguments = NULL; // Setup may have changed what the pointers refer to.
    return stream_commit(benchmark->stream, command);
}

static anydsl_status_t run_hook(const struct benchmark *benchmark, const struct step *hook)
{
    if (!hook->checked)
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
    benchmark->needs_cleanup = false;
    return run_hook(benchmark, &benchmark->cleanup);
}

static anydsl_status_t run_once(struct benchmark *benchmark, uint32_t run)
{
    const anydsl_benchmark_options_t *options = benchmark->options;
    const struct benchmark_observer *observer = &benchmark->observer;
    benchmark->needs_cleanup = true;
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
    return benchmark->needs_cleanup ? clean_up(benchmark) : ANYDSL_OK;
}

static void free_recording(void *recording)
{
    recording_free(recording);
}

/// Leaves nothing queued that uses the shared arguments, and keeps the first failure.
static anydsl_status_t recover(struct benchmark *benchmark, anydsl_status_t status)
{
    struct failure *first = failure_capture(status);
    stream_wait(benchmark->stream, benchmark->id, WAIT_FOR_STREAM);
    clean_up(benchmark);
    // Those waits are refused where they would deadlock. Queued launches then outlast this call, so
    // the stream frees their arguments.
    if (thread_waiter && benchmark->shares_arguments &&
        stream_enqueue_callback(benchmark->stream, benchmark->id, free_recording,
                                benchmark->timed.checked) == ANYDSL_OK)
        benchmark->timed.checked = NULL;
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
    if (benchmark.needs_cleanup)
        status = recover(&benchmark, status);
    *timing = status == ANYDSL_OK ? samples_summarize(&benchmark.samples) : (anydsl_timing_t){0};

    if (benchmark.start)
        event_destroy(stream_device(benchmark.stream), benchmark.start);
    if (benchmark.end)
        event_destroy(stream_device(benchmark.stream), benchmark.end);
    recording_free(benchmark.setup.checked);
    recording_free(benchmark.timed.checked);
    recording_free(benchmark.cleanup.checked);
    text_free(&benchmark.samples.storage);
    return status;
}
