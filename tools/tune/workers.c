#include "tune/workers.h"

#include "files.h"
#include "output.h"
#include "tune/fingerprint.h"

#include <math.h>

// Builds and checks get the time limit or this, whichever is longer.
#define LONG_LIMIT_SECONDS 300.0

// Drivers and their compilers keep memory for each build, so a worker is replaced now and then.
enum { REQUESTS_PER_PROCESS = 200 };

static double long_limit(const struct workers *workers)
{
    return fmax(workers->options->time_limit, LONG_LIMIT_SECONDS);
}

/// How much a request may do.
struct allowance {
    double seconds;
    uint32_t iterations;
    double best_ms;
};

static struct allowance without_haste(const struct workers *workers)
{
    return (struct allowance){long_limit(workers), workers->options->iterations, INFINITY};
}

static void ask(struct workers *workers, struct process *process, enum action action,
                const struct reply *about, struct allowance allowance)
{
    struct request request = {action, workers->device,      about->configuration,
                              "",     allowance.iterations, allowance.best_ms};
    memcpy(request.symbol, about->symbol, NAME_BYTES);
    process_ask(process, workers->options, &request);
}

/// For requests that do not depend on a variant. A worker that fails has printed its reason. False
/// at an interruption.
static bool ask_or_die(struct workers *workers, enum action action, struct reply *reply)
{
    *reply = (struct reply){0};
    ask(workers, &workers->runner, action, reply, without_haste(workers));
    const enum outcome outcome = process_await(&workers->runner, long_limit(workers), reply);
    if (outcome != ANSWERED && outcome != INTERRUPTED)
        die("the worker process could not start its work: %s", reply->message);
    return outcome == ANSWERED;
}

static struct workers *current_workers;

static void close_current_workers(void)
{
    workers_close(current_workers);
}

void workers_open(struct workers *workers, const char *source, struct reply *device)
{
    const struct text *spec = &workers->spec->document.text;
    char *path = format_text(SPEC_COPY, scratch_folder());
    write_file(path, spec->data, spec->size);
    free(path);
    path = format_text(SOURCE_COPY, scratch_folder());
    write_file(path, source, strlen(source));
    free(path);
    // The workers and their compilers must be gone before their folder is removed.
    current_workers = workers;
    at_death(close_current_workers);
    struct reply ready;
    if (!ask_or_die(workers, DESCRIBE, device) || !ask_or_die(workers, PREPARE, &ready))
        quick_exit(EXIT_SIGNAL_BASE + interruption());
}

static bool build_all(struct workers *workers, enum action action,
                      const configuration_t *configurations, size_t count, struct reply *builds)
{
    for (size_t i = 0; i < count; i++) {
        if (workers->builders[i].requests >= REQUESTS_PER_PROCESS)
            process_stop(&workers->builders[i]);
        builds[i] = (struct reply){.configuration = configurations[i]};
        ask(workers, &workers->builders[i], action, &builds[i], without_haste(workers));
    }
    for (size_t i = 0; i < count; i++) {
        const enum outcome outcome =
            process_await(&workers->builders[i], long_limit(workers), &builds[i]);
        // A builder exits by itself only for what would stop every variant, as a full disk does.
        if (outcome == EXITED)
            die("the worker process could not build: %s", builds[i].message);
        if (outcome != ANSWERED)
            builds[i].verdict = outcome == TIMED_OUT ? TIMEOUT : COMPILE;
        builds[i].configuration = configurations[i];
    }
    return !interruption();
}

bool workers_build(struct workers *workers, const configuration_t *configurations, size_t count,
                   struct reply *builds)
{
    return build_all(workers, BUILD, configurations, count, builds);
}

/// False at an interruption.
static bool run(struct workers *workers, enum action action, struct allowance allowance,
                const struct reply *build, struct reply *result)
{
    struct process *runner = &workers->runner;
    bool tries_again = false;
    enum outcome outcome = ANSWERED;
    do {
        if (!runner->child && !ask_or_die(workers, PREPARE, result))
            return false;
        const bool was_used = workers->runner_has_run;
        ask(workers, runner, action, build, allowance);
        outcome = process_await(runner, allowance.seconds, result);
        if (outcome != ANSWERED)
            result->verdict = outcome == TIMED_OUT ? TIMEOUT : RUNTIME;
        if (result->verdict == RUNTIME || result->wrote_out_of_bounds ||
            runner->requests >= REQUESTS_PER_PROCESS)
            process_stop(runner);
        workers->runner_has_run = runner->child != NULL;
        // An earlier variant may have damaged the process, and a shortage may pass. Neither must
        // be held against this variant for good.
        const bool may_be_shortage = outcome == EXITED || result->status == ANYDSL_OUT_OF_MEMORY ||
                                     result->status == ANYDSL_IO_ERROR;
        tries_again = !tries_again && (may_be_shortage || (was_used && outcome == CRASHED));
    } while (tries_again);
    if (result->status == ANYDSL_IO_ERROR)
        die("the worker process could not run a variant: %s", result->message);
    result->configuration = build->configuration;
    result->compile_ms = build->compile_ms;
    result->origin = build->origin;
    result->origin.reference = workers->reference_hash;
    return outcome != INTERRUPTED;
}

static bool has_outputs(const struct spec *spec)
{
    for (size_t i = 0; i < spec->argument_count; i++)
        if (spec->arguments[i].is_checked)
            return true;
    return false;
}

/// A probe gives the default other data than the spec's. If it cannot take that, the checks do
/// without. False at an interruption.
static bool probe(struct workers *workers, enum action action, const struct reply *build)
{
    struct reply result;
    if (!run(workers, action, without_haste(workers), build, &result))
        return false;
    if (result.verdict == RUNTIME || result.verdict == TIMEOUT)
        note("the default configuration fails on changed %s (%s), so %s",
             action == PROBE_ROUNDING ? "inputs" : "outputs", result.message,
             action == PROBE_ROUNDING ? "tolerances follow only the results' size"
                                      : "outputs start with the spec's values");
    return true;
}

/// False at an interruption.
static bool study_default(struct workers *workers, const struct reply *build)
{
    const bool is_needed = spec_needs_default(workers->spec);
    const struct allowance allowance = {.seconds = is_needed ? long_limit(workers)
                                                             : workers->options->time_limit};
    struct reply result = *build;
    if (build->verdict == CORRECT && !run(workers, REFERENCE, allowance, build, &result))
        return false;
    if (result.verdict != CORRECT && is_needed)
        die("the default configuration (%s) fails, so there is nothing to check others against; "
            "give another Default, or ReferenceArguments\n%s",
            configuration_text(workers->spec, workers->reference, true), result.message);
    if (is_needed)
        workers->reference_hash =
            fingerprint_default(workers->spec, workers->reference, build->origin.files);
    workers->has_reference = true;
    return result.verdict != CORRECT ||
           (probe(workers, PROBE_ROUNDING, build) && probe(workers, PROBE_OUTPUTS, build));
}

/// Has the program that drives the tuner check the outputs. False at an interruption.
static bool ask_for_verdict(struct reply *result)
{
    print_json_line(json_pack("{s:o}", "outputs", json_text(scratch_folder())));
    char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, stdin) > 0 && !interruption()) {
        line[strcspn(line, "\r\n")] = '\0';
        if (line[0])
            reply_reject(result, CORRECTNESS, line);
    } else if (!interruption()) {
        die("--ask got no answer");
    }
    free(line);
    return !interruption();
}

static void measure(struct workers *workers, const configuration_t *configurations, size_t count,
                    struct allowance allowance,
                    void (*take)(void *user, const struct reply *result), void *user)
{
    // The default configuration is built along with the first others.
    configuration_t wanted[MAX_JOBS + 1];
    memcpy(wanted, configurations, count * sizeof *wanted);
    wanted[count] = workers->reference;
    size_t reference = 0;
    while (wanted[reference] != workers->reference)
        reference++;
    const bool lacks_reference = !workers->has_reference && has_outputs(workers->spec);
    const size_t build_count = count + (lacks_reference && reference == count);

    struct reply *builds = allocate(build_count, sizeof *builds);
    bool goes_on = workers_build(workers, wanted, build_count, builds) &&
                   (!lacks_reference || study_default(workers, &builds[reference]));
    for (size_t i = 0; goes_on && i < count; i++) {
        struct reply result = builds[i];
        goes_on =
            result.verdict != CORRECT || run(workers, MEASURE, allowance, &builds[i], &result);
        if (goes_on && workers->options->asks && result.verdict == CORRECT)
            goes_on = ask_for_verdict(&result);
        if (goes_on && result.verdict == CORRECT && !workers->options->fixed_runs)
            allowance.best_ms = fmin(allowance.best_ms, reply_mean_ms(&result));
        if (goes_on)
            take(user, &result);
    }
    for (size_t i = 0; i < build_count; i++)
        workers_discard(wanted[i]);
    free(builds);
}

void workers_discard(configuration_t configuration)
{
    char *variant = format_text(VARIANT_FILE, scratch_folder(), configuration);
    remove(variant);
    free(variant);
}

void workers_measure(struct workers *workers, const configuration_t *configurations, size_t count,
                     void (*take)(void *user, const struct reply *result), void *user)
{
    const struct tune_options *options = workers->options;
    const struct allowance allowance = {options->time_limit, options->iterations,
                                        options->fixed_runs ? INFINITY : workers->best_ms};
    measure(workers, configurations, count, allowance, take, user);
}

static void copy_result(void *user, const struct reply *result)
{
    *(struct reply *)user = *result;
}

bool workers_check(struct workers *workers, configuration_t configuration, struct reply *result)
{
    measure(workers, &configuration, 1, without_haste(workers), copy_result, result);
    return !interruption();
}

bool workers_time(struct workers *workers, const struct reply *build, uint32_t runs,
                  struct reply *result)
{
    return run(workers, MEASURE_AGAIN, (struct allowance){long_limit(workers), runs, INFINITY},
               build, result);
}

bool workers_study_default(struct workers *workers)
{
    measure(workers, &workers->reference, 0, without_haste(workers), copy_result, NULL);
    return !interruption();
}

void workers_save(struct workers *workers, configuration_t configuration, uint64_t files,
                  const char *path)
{
    struct reply build;
    if (!build_all(workers, BUILD_FILE, &configuration, 1, &build))
        return;
    if (build.verdict != CORRECT)
        die("cannot build the best variant again: %s", build.message);
    if (build.origin.files != files)
        die("the best variant is not saved, since a file that it reads has changed (the newest is "
            "'%s')",
            build.message);
    char *variant = format_text(VARIANT_FILE, scratch_folder(), configuration);
    const struct text artifact = read_file(variant, SIZE_MAX);
    write_linked_output(path, artifact.data, artifact.size);
    if (strcmp(build.symbol, workers->spec->kernel_name) != 0)
        note("in '%s', the kernel has the name %s", path, build.symbol);
    free(artifact.data);
    free(variant);
}

void workers_close(struct workers *workers)
{
    process_stop(&workers->runner);
    for (size_t i = 0; i < COUNT_OF(workers->builders); i++)
        process_stop(&workers->builders[i]);
}
