// The worker processes of one device: several that build variants, and one that runs them. Nothing
// is built while a variant is timed.
#pragma once

#include "tune/process.h"

/// The caller fills the first three members, and zeroes the rest.
struct workers {
    const struct tune_options *options;
    const struct spec *spec;
    int32_t device;
    bool has_reference, runner_has_run;
    configuration_t reference; // The default configuration, set before measuring.
    double best_ms;            // Of the search, or infinite. Likewise.
    uint64_t reference_hash;   // As in `struct origin`, once a variant has run.
    struct process builders[MAX_JOBS + 1], runner;
};

/// Hands the spec and the source to the workers, and gives the answer to `DESCRIBE`. A process has
/// one `struct workers`, which must last as long as it does.
void workers_open(struct workers *workers, const char *source, struct reply *device);

/// Passes each result to `take` as soon as it is known. Stops early at an interruption. `count` is
/// at most `MAX_JOBS`.
void workers_measure(struct workers *workers, const configuration_t *configurations, size_t count,
                     void (*take)(void *user, const struct reply *result), void *user);

/// Measures one variant again, however long it takes on a busy machine. False at an interruption.
bool workers_check(struct workers *workers, configuration_t configuration, struct reply *result);

/// Times a built variant `runs` times, however long that takes. False at an interruption.
bool workers_time(struct workers *workers, const struct reply *build, uint32_t runs,
                  struct reply *result);

/// Sets `reference_hash`, as the first measurement would. False at an interruption.
bool workers_study_default(struct workers *workers);

/// Only builds. A good build's message is the newest file that it read. False at an interruption.
bool workers_build(struct workers *workers, const configuration_t *configurations, size_t count,
                   struct reply *builds);

/// Removes a built variant's file.
void workers_discard(configuration_t configuration);

/// `files` is from the origin of the variant that was checked.
void workers_save(struct workers *workers, configuration_t configuration, uint64_t files,
                  const char *path);
void workers_close(struct workers *workers);
