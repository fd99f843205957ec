#include "tune/crew.h"

#include "tune/fingerprint.h"

#include <math.h>
#include <unistd.h>

// What is no variant's run gets the time limit or this, whichever is longer.
#define PATIENCE_SECONDS 300.0

// Drivers and the runtime keep every module, so a worker is replaced now and then.
enum { REQUESTS_PER_PROCESS = 200 };

static double patience(const struct crew *crew)
{
    return fmax(crew->options->time_limit, PATIENCE_SECONDS);
}

static void ask(struct crew *crew, struct process *process, enum action action,
                const struct reply *about)
{
    struct request request = {action, crew->device, about->configuration, ""};
    memcpy(request.symbol, about->symbol, NAME_BYTES);
    process_ask(process, crew->options, &request);
}

/// For what no variant can make fail. The worker has said why it did. False at an interruption.
static bool demand(struct crew *crew, enum action action, struct reply *reply)
{
    *reply = (struct reply){0};
    ask(crew, &crew->runner, action, reply);
    const enum outcome outcome = process_await(&crew->runner, patience(crew), reply);
    if (outcome != ANSWERED && outcome != INTERRUPTED)
        die("the worker process could not start its work: %s", reply->message);
    return outcome == ANSWERED;
}

static struct crew *open_crew;

static void close_open_crew(void)
{
    crew_close(open_crew);
}

void crew_open(struct crew *crew, const char *source, struct reply *device)
{
    const struct bytes *spec = &crew->spec->document.text;
    char *path = format_text(SPEC_COPY, scratch_folder());
    write_file(path, spec->data, spec->size);
    free(path);
    path = format_text(SOURCE_COPY, scratch_folder());
    write_file(path, source, strlen(source));
    free(path);
    // The workers and their compilers must be gone before their folder is removed.
    open_crew = crew;
    at_death(close_open_crew);
    struct reply ready;
    if (!demand(crew, DESCRIBE, device) || !demand(crew, PREPARE, &ready))
        quick_exit(EXIT_SIGNAL_BASE + interruption());
}

bool crew_build(struct crew *crew, const configuration_t *configurations, size_t count,
                struct reply *builds)
{
    for (size_t i = 0; i < count; i++) {
        if (crew->builders[i].requests >= REQUESTS_PER_PROCESS)
            process_stop(&crew->builders[i]);
        builds[i] = (struct reply){.configuration = configurations[i]};
        ask(crew, &crew->builders[i], BUILD, &builds[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const enum outcome outcome = process_await(&crew->builders[i], patience(crew), &builds[i]);
        // A builder exits by itself only for what would stop every variant, as a full disk does.
        if (outcome == EXITED)
            die("the worker process could not build: %s", builds[i].message);
        if (outcome != ANSWERED)
            builds[i].verdict = outcome == TIMED_OUT ? TIMEOUT : COMPILE;
        builds[i].configuration = configurations[i];
    }
    return !interruption();
}

/// False at an interruption.
static bool run(struct crew *crew, enum action action, double seconds, const struct reply *build,
                struct reply *result)
{
    struct process *runner = &crew->runner;
    bool tries_again = false;
    enum outcome outcome = ANSWERED;
    do {
        if (runner->id == 0 && !demand(crew, PREPARE, result))
            return false;
        const bool was_used = crew->runner_has_run;
        ask(crew, runner, action, build);
        outcome = process_await(runner, seconds, result);
        if (outcome != ANSWERED)
            result->verdict = outcome == TIMED_OUT ? TIMEOUT : RUNTIME;
        if (result->verdict == RUNTIME || result->has_strayed ||
            runner->requests >= REQUESTS_PER_PROCESS)
            process_stop(runner);
        crew->runner_has_run = runner->id != 0;
        // An earlier variant may have damaged the process, and a shortage may pass. Neither must
        // be held against this variant for good.
        const bool may_be_shortage = outcome == EXITED || result->status == ANYDSL_OUT_OF_MEMORY ||
                                     result->status == ANYDSL_IO_ERROR;
        tries_again = !tries_again && (may_be_shortage || (was_used && outcome == CRASHED));
    } while (tries_again);
    if (result->status == ANYDSL_IO_ERROR)
        die("the worker process could not run a variant: %s", result->message);
    if (result->status == ANYDSL_INVALID_ARTIFACT && crew->spec->platform == ANYDSL_OPENCL)
        die("the driver refuses its own binaries, so tune without CompilerOptions: %s",
            result->message);
    result->configuration = build->configuration;
    result->compile_ms = build->compile_ms;
    result->origin = build->origin;
    result->origin.reference = crew->reference_hash;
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
static bool probe(struct crew *crew, enum action action, const struct reply *build)
{
    struct reply result;
    if (!run(crew, action, patience(crew), build, &result))
        return false;
    if (result.verdict == RUNTIME || result.verdict == TIMEOUT)
        note("the default configuration fails on changed %s (%s), so %s",
             action == PROBE_ROUNDING ? "inputs" : "outputs", result.message,
             action == PROBE_ROUNDING ? "tolerances follow only the results' size"
                                      : "outputs start with the spec's values");
    return true;
}

/// False at an interruption.
static bool study_default(struct crew *crew, const struct reply *build)
{
    const bool is_needed = spec_needs_default(crew->spec);
    const double seconds = is_needed ? patience(crew) : crew->options->time_limit;
    struct reply result = *build;
    if (build->verdict == CORRECT && !run(crew, REFERENCE, seconds, build, &result))
        return false;
    if (result.verdict != CORRECT && is_needed)
        die("the default configuration (%s) fails, so there is nothing to check others against; "
            "give another Default, or ReferenceArguments\n%s",
            configuration_text(crew->spec, crew->reference, true), result.message);
    if (is_needed)
        crew->reference_hash =
            fingerprint_default(crew->spec, crew->reference, build->origin.files);
    crew->has_reference = true;
    return result.verdict != CORRECT ||
           (probe(crew, PROBE_ROUNDING, build) && probe(crew, PROBE_OUTPUTS, build));
}

static void measure(struct crew *crew, const configuration_t *configurations, size_t count,
                    double seconds, void (*take)(void *user, const struct reply *result),
                    void *user)
{
    // The default configuration is built along with the first others.
    configuration_t wanted[MAX_JOBS + 1];
    memcpy(wanted, configurations, count * sizeof *wanted);
    wanted[count] = crew->reference;
    size_t reference = 0;
    while (wanted[reference] != crew->reference)
        reference++;
    const bool lacks_reference = !crew->has_reference && has_outputs(crew->spec);
    const size_t build_count = count + (lacks_reference && reference == count);

    struct reply *builds = allocate(build_count, sizeof *builds);
    bool goes_on = crew_build(crew, wanted, build_count, builds) &&
                   (!lacks_reference || study_default(crew, &builds[reference]));
    for (size_t i = 0; goes_on && i < count; i++) {
        struct reply result = builds[i];
        goes_on = result.verdict != CORRECT || run(crew, MEASURE, seconds, &builds[i], &result);
        if (goes_on)
            take(user, &result);
    }
    for (size_t i = 0; i < build_count; i++)
        crew_discard(wanted[i]);
    free(builds);
}

void crew_discard(configuration_t configuration)
{
    char *variant = format_text(VARIANT_FILE, scratch_folder(), configuration);
    unlink(variant);
    free(variant);
}

void crew_measure(struct crew *crew, const configuration_t *configurations, size_t count,
                  void (*take)(void *user, const struct reply *result), void *user)
{
    measure(crew, configurations, count, crew->options->time_limit, take, user);
}

static void copy_result(void *user, const struct reply *result)
{
    *(struct reply *)user = *result;
}

bool crew_check(struct crew *crew, configuration_t configuration, struct reply *result)
{
    measure(crew, &configuration, 1, patience(crew), copy_result, result);
    return !interruption();
}

bool crew_study_default(struct crew *crew)
{
    measure(crew, &crew->reference, 0, 0, copy_result, NULL);
    return !interruption();
}

void crew_save(struct crew *crew, configuration_t configuration, uint64_t files, const char *path)
{
    struct reply build;
    if (!crew_build(crew, &configuration, 1, &build))
        return;
    if (build.verdict != CORRECT)
        die("cannot build the best variant again: %s", build.message);
    if (build.origin.files != files)
        die("the best variant is not saved, since a file that it reads has changed (the newest is "
            "'%s')",
            build.message);
    char *variant = format_text(VARIANT_FILE, scratch_folder(), configuration);
    const struct bytes artifact = read_file(variant, SIZE_MAX);
    struct stat info;
    // A replacement would leave the old variant under the file's other names.
    if (look_at(path, &info) && info.st_nlink > 1) {
        write_file(path, artifact.data, artifact.size);
    } else {
        FILE *file = open_output(path);
        fwrite(artifact.data, 1, artifact.size, file);
        close_output(file, path);
    }
    if (strcmp(build.symbol, crew->spec->kernel_name) != 0)
        note("in '%s', the kernel has the name %s", path, build.symbol);
    free(artifact.data);
    free(variant);
}

void crew_close(struct crew *crew)
{
    process_stop(&crew->runner);
    for (size_t i = 0; i < COUNT_OF(crew->builders); i++)
        process_stop(&crew->builders[i]);
}
