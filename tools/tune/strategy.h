// Which search to make and within which budget, as a spec or the command line says.
#pragma once

#include "tune/document.h"

enum method { BRUTE_FORCE, RANDOM_SAMPLE, BAYES_OPT };

struct strategy {
    const char *name;
    enum method method;
    double count, fraction; // The budget where none is given; 0 for none.
};

/// NULL for an unknown name. `*nearest` is the known one that is most like it.
const struct strategy *strategy_find(const char *name, const char **nearest);

struct search_settings {
    const struct strategy *strategy; // NULL where none is named.
    uint64_t seed;
    double count, fraction, seconds; // Budgets; 0 for none.
};

/// Fills in what a spec says about the search, but keeps a strategy that is already there.
void strategy_read_settings(struct field root, struct search_settings *settings);
