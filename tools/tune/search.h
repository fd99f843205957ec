// Trying configurations in a strategy's order, within a budget, and keeping their results.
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
    size_t verdict_counts[VERDICT_COUNT];
    struct trial best;       // Its record is NULL while none is correct.
    json_t *failed_rechecks; // Records of cached winners that could not be built or run again.

    uint64_t compiler; // From the first origin. Other ranks have their own copies of it.
    size_t limit;
    configuration_t *round;
    size_t round_count;
    uint64_t start_ns, drawn_ns;
    double recalled_ms; // What the trials from the store once took.
};

/// `start` is the default configuration.
void search_run(struct search *search, configuration_t start);

/// With what the trials from the store once took.
double search_spent_ms(const struct search *search);

/// The correct trial with the least time, or NULL.
struct trial *search_fastest(const struct search *search);

/// The same or, if that one was in the finals, their winner.
struct trial *search_winner(const struct search *search);

/// Gives a correct trial a later result.
void search_replace_result(struct search *search, struct trial *trial, const struct reply *result);
