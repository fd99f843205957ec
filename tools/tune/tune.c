#include "command_line.h"
#include "devices.h"
#include "files.h"
#include "os/cpus.h"
#include "output.h"
#include "subcommands.h"
#include "tune/finals.h"
#include "tune/fingerprint.h"
#include "tune/report.h"
#include "tune/resume.h"
#include "tune/source.h"

#include <signal.h>

enum { MOST_DEFAULT_JOBS = 8 };

struct tuner {
    struct tune_options options;
    struct spec spec;
    char *source; // NULL until it is needed.
    struct ranks ranks;
    struct workers workers;
    struct store store;
    struct search search;
};

/// Ranks on one machine take the devices from the chosen one on. They all share the host.
static int32_t choose_device(const struct tuner *tuner)
{
    const struct spec *spec = &tuner->spec;
    const int32_t own = spec->language == SPEC_OPENCL ? ANYDSL_OPENCL
                        : spec->language == SPEC_CUDA ? ANYDSL_CUDA
                                                      : ANYDSL_HOST;
    int32_t device = tuner->options.device;
    if (device < 0) {
        const struct field chosen = field_member(spec->kernel, "Device");
        const struct field driver = field_member(chosen, "PlatformId");
        if (own == ANYDSL_OPENCL && field_whole(driver, UINT32_MAX, 0) != 0)
            field_die(driver, "all drivers' devices are numbered together: choose one of those "
                              "from `anydsl info` with --device");
        const struct field index = field_member(chosen, "DeviceId");
        device = ANYDSL_DEVICE(own, (int32_t)field_whole(index, MAX_DEVICE_INDEX, 0));
    }
    char *file = format_text("kernel%s", spec_extension(spec));
    const bool runs = platform_takes(platform_of_device(device), file);
    free(file);
    if (!runs)
        field_die(field_member(spec->kernel, "Language"), "it runs on %s devices, not on %s",
                  platform_word(own), platform_word(platform_of_device(device)));
    if (own != ANYDSL_HOST)
        return device + (tuner->ranks.local_rank << DEVICE_INDEX_SHIFT);
    if (tuner->ranks.local_rank == 1)
        note("ranks on one machine share its CPU, and disturb each other's times");
    return device;
}

static size_t choose_jobs(const struct tuner *tuner)
{
    if (tuner->options.jobs > 0)
        return tuner->options.jobs;
    const uint32_t share = os_cpu_count() / (uint32_t)tuner->ranks.local_count;
    return max_u64(min_u64(share, MOST_DEFAULT_JOBS), 1);
}

/// The kernel file as it was at the first call.
static const char *source_of(struct tuner *tuner)
{
    const struct field file = field_need(tuner->spec.kernel, "KernelFile");
    if (!tuner->source)
        tuner->source = read_text_file(spec_find_file(file), MAX_SOURCE_BYTES).data;
    return tuner->source;
}

static void save_source(struct tuner *tuner, configuration_t configuration)
{
    char *name = source_kernel_name(&tuner->spec, configuration);
    char *text = source_specialize(&tuner->spec, source_of(tuner), configuration);
    FILE *file = open_output(tuner->options.save_source);
    fprintf(file, "// Kernel: %.*s\n%s", (int)strcspn(name, "\\\r\n"), name, text);
    close_output(file, tuner->options.save_source);
    free(text);
    free(name);
}

static int search_and_report(struct tuner *tuner, const char *device_name,
                             const struct block_limits *limits)
{
    const struct tune_options *options = &tuner->options;
    struct search *search = &tuner->search;
    search->space = space_build(&tuner->spec, limits);
    if (search->space.count == 0)
        die("%s: no configuration meets the conditions%s", options->spec,
            limits ? " and the device's limits on a block" : "");
    catch_interruptions();
    const configuration_t start = space_default(search->spec, &search->space);
    if (search->workers) {
        search->workers->reference = start;
        resume_check_cache(search);
    }
    search_run(search, start);
    if (search->measured_count > 0 && !options->fixed_runs && !tuner->ranks.were_interrupted &&
        !interruption())
        finals_run(search);
    resume_check_winner(search);

    const int stopped_by = tuner->ranks.were_interrupted ? SIGINT : interruption();
    if (options->output)
        report_t4(search, device_name, options->output);
    if (options->plot)
        report_plot(search, options->plot);
    report_summary(search, device_name, options->as_json);
    if (options->save && search->best.record && !stopped_by)
        workers_save(&tuner->workers, search->best.configuration, search->best.files,
                     options->save);
    if (options->save_source && search->best.record && !stopped_by)
        save_source(tuner, search->best.configuration);
    if (stopped_by || interruption()) {
        note("interrupted; %s", options->cache ? "the same command resumes the search"
                                               : "with --cache FILE, a search can be resumed");
        return EXIT_SIGNAL_BASE + (stopped_by ? stopped_by : interruption());
    }
    if (!search->best.record)
        note("no configuration is correct");
    return search->best.record ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int measure(struct tuner *tuner)
{
    const struct spec *spec = &tuner->spec;
    const char *path = spec_find_file(field_need(spec->kernel, "KernelFile"));
    json_t *fingerprint = fingerprint_search(spec, path, source_of(tuner));
    if (spec->language == SPEC_C || spec->language == SPEC_CXX) {
        const char *threads = getenv("ANYDSL_NUM_THREADS");
        json_object_set_new(json_object_get(fingerprint, "inputs"), "ANYDSL_NUM_THREADS",
                            json_text(threads ? threads : ""));
    }
    bool checks = tuner->options.asks;
    for (size_t i = 0; i < spec->argument_count; i++)
        checks |= spec->arguments[i].is_checked;
    if (!checks && tuner->ranks.rank == 0)
        note("no argument is an output, so a wrong variant can win");

    struct reply device;
    tuner->workers = (struct workers){&tuner->options, spec, .device = choose_device(tuner)};
    catch_interruptions();
    workers_open(&tuner->workers, tuner->source, &device);
    ranks_agree(&tuner->ranks, device.message, fingerprint);
    int status = EXIT_SUCCESS;
    if (tuner->ranks.rank == 0) {
        if (tuner->options.cache)
            store_open(&tuner->store, tuner->options.cache, spec, fingerprint, device.message);
        tuner->search.workers = &tuner->workers;
        tuner->search.round_size = choose_jobs(tuner) * (size_t)tuner->ranks.count;
        status = search_and_report(tuner, device.message, &device.limits);
    } else {
        ranks_serve(&tuner->ranks, &tuner->workers);
    }
    workers_close(&tuner->workers);
    json_decref(fingerprint);
    return status;
}

/// Needs no kernel file, but checks the cache against one that is there.
static int replay(struct tuner *tuner)
{
    const struct field file = field_member(tuner->spec.kernel, "KernelFile");
    json_t *fingerprint = NULL;
    if (file.json && file_exists(spec_find_file(file)))
        fingerprint = fingerprint_search(&tuner->spec, spec_find_file(file), source_of(tuner));
    store_read(&tuner->store, tuner->options.replay, &tuner->spec, fingerprint);
    json_decref(fingerprint);
    tuner->search.round_size = max_u64(tuner->options.jobs, 1);
    return search_and_report(tuner, json_text_at(tuner->store.root, "device_name"), NULL);
}

static int count_space(struct tuner *tuner)
{
    const struct space space = tuner->search.space = space_build(&tuner->spec, NULL);
    const uint64_t allowed = space.allowed;
    if (tuner->options.save_source && allowed > 0)
        save_source(tuner, space_default(&tuner->spec, &space));
    if (tuner->options.as_json)
        print_json(json_pack("{s:I, s:I}", "configurations", (json_int_t)tuner->spec.product,
                             "allowed", (json_int_t)allowed));
    else
        printf("%s%" PRIu64 " of %" PRIu64 " configurations meet the conditions\n",
               space.is_sample ? "about " : "", allowed, tuner->spec.product);
    return EXIT_SUCCESS;
}

static void spare(const char *output, const char *other)
{
    if (other && is_same_file(output, other))
        die_of_usage("an output would replace '%s'", other);
}

static void spare_named(const char *output, struct field name)
{
    spare(output, name.json ? spec_find_file(name) : NULL);
}

static void spare_inputs(const char *output, const struct tune_options *options,
                         const struct spec *spec)
{
    const char *const inputs[] = {options->spec, options->cache, options->replay,
                                  spec->setup.source, spec->cleanup.source};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        spare(output, inputs[i]);
    spare_named(output, field_member(spec->kernel, "KernelFile"));
    spare_named(output,
                field_member(field_member(spec->root, "ConfigurationSpace"), "AllowedFile"));
    for (size_t i = 0; i < spec->argument_count; i++) {
        spare_named(output, spec->arguments[i].fill.file);
        spare_named(output, spec->arguments[i].reference.file);
    }
}

static void check_outputs(const struct tune_options *options, const struct spec *spec)
{
    const char *const outputs[] = {options->output, options->plot, options->save,
                                   options->save_source};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        check_output(outputs[i]);
        struct file_info info;
        // A pipe or a device can take several.
        if (!outputs[i] || (look_at(outputs[i], &info) && info.kind != FILE_REGULAR))
            continue;
        spare_inputs(outputs[i], options, spec);
        for (size_t j = 0; j < i; j++)
            spare(outputs[i], outputs[j]);
    }
}

int run_tune(int argc, char **argv)
{
    static struct tuner tuner;
    const struct tune_options *options = &tuner.options;
    tuner.options = tune_options_parse(argc, argv);
    spec_parse(&tuner.spec, options->spec, read_text_file(options->spec, MAX_SPEC_BYTES), true);
    if (!tuner.spec.has_kernel && (!options->dry_run || options->save_source))
        field_die(field_member(tuner.spec.kernel, "Language"),
                  "this tunes a search strategy, with no kernel to time; --dry-run counts it");
    tune_options_apply(options, &tuner.spec);
    tuner.search = (struct search){
        &tuner.spec, .settings = tune_options_settings(options, &tuner.spec), .store = &tuner.store,
        .ranks = &tuner.ranks, .prints_trials = options->prints_progress};
    // If the reader is gone, the tuner must still remove its files.
    if (options->prints_progress)
        survive_lost_reader();
    tuner.ranks = ranks_join();
    if (tuner.ranks.rank == 0)
        check_outputs(options, &tuner.spec);

    int status = EXIT_SUCCESS;
    if (!options->dry_run && !options->replay)
        status = measure(&tuner);
    else if (tuner.ranks.rank != 0)
        ranks_serve(&tuner.ranks, NULL);
    else
        status = options->dry_run ? count_space(&tuner) : replay(&tuner);
    ranks_leave(&tuner.ranks);
    store_close(&tuner.store);
    free(tuner.source);
    free(tuner.search.trials);
    json_decref(tuner.search.failed_rechecks);
    free(tuner.search.space.members);
    spec_free(&tuner.spec);
    return status;
}
