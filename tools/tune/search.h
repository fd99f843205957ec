// Choosing which configurations to try, within a budget. With the same seed and the same times, a
// search makes the same choices, so one that is run again finds its past in the store.
#pragma once

#include "tune/ranks.h"
#include "tune/record.h"
#include "tune/store.h"

struct trial {
    configuration_t configuration;
    const json_t *record; // The store's, or one of `failed_rechecks`.
    bool is_checked;      // By this search.
    uint64_t files;       // From the origin of that check.
};

/// The caller fills the first group of members, zeroes the rest, and frees `trials` and
/// `failed_rechecks`.
struct search {
    const struct spec *spec;
    struct space space;
    struct search_settings settings;
    struct store *store;
    struct ranks *ranks;
    struct workers *workers; // NULL in a replay.
    bool prints_trials;
    size_t round_size; // How many to measure at a time.

    struct trial *trials; // In the order of their results.
    size_t trial_count, measured_count;
    size_t absent_count; // From a replayed cache.
    size_t verdict_counts[VERDICT_COUNT];
    struct trial best;       // Its record is NULL while none is correct.
    json_t *failed_rechecks; // Records of cached winners that could not be built or run again.

    uint64_t compiler; // From the first origin. Other ranks have their own copies of it.
    size_t limit;
    bool *is_tried; // For each member of the space.
    configuration_t *round;
    size_t round_count;
    uint64_t start_ns, drawn_ns;
    double recalled_ms; // What the trials from the store once took.
};

/// `start` is the default configuration's place in the space.
void search_run(struct search *search, size_t start);

/// The record of a result.
json_t *search_record(struct search *search, const struct reply *result);
