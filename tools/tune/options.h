// The command line of `anydsl tune`.
#pragma once

#include "tune/spec.h"
#include "tune/strategy.h"

enum { MAX_ITERATIONS = 1000, MAX_JOBS = 32 };

struct tune_options {
    int argc; // Worker processes get the same words.
    char **argv;
    const char *spec, *output, *cache, *replay, *save, *save_source, *plot;
    int32_t device; // Or -1.
    const char *setup, *cleanup;
    struct search_settings settings; // Its budgets replace the spec's.
    bool has_seed;
    uint32_t iterations, jobs; // 0 jobs: not given.
    double time_limit;
    bool as_json, dry_run, prints_progress, asks, fixed_runs;
};

struct tune_options tune_options_parse(int argc, char **argv);

/// Puts the hooks and the check of the command line in place of the spec's.
void tune_options_apply(const struct tune_options *options, struct spec *spec);

/// The spec's search, with the changes of the command line.
struct search_settings tune_options_settings(const struct tune_options *options,
                                             const struct spec *spec);
