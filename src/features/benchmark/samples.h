// The times of a benchmark's runs, and their statistics.
#pragma once

#include "base/text.h"

/// Starts zeroed. The owner frees `storage`.
struct samples {
    struct text storage;
    uint32_t count;
    uint64_t earlier_median_ns; // When there were half as many.
};

anydsl_status_t samples_add(struct samples *samples, uint64_t ns);

/// Whether doubling their number has left the median about where it was. Ask after each addition.
bool samples_are_stable(struct samples *samples);

/// Needs at least one sample.
anydsl_timing_t samples_summarize(struct samples *samples);
