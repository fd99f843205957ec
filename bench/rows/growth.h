// Rows that compare the cost per item of a job with that of one ten times as large.
#pragma once

#include "bench.h"

struct growth {
    /// Does the job for that many items, and returns the nanoseconds that count.
    uint64_t (*run)(size_t items);
    size_t usual;
};

/// `factor` points at what the usual size is multiplied by.
double measure_growth(const void *growth, const void *factor);

// As for the flat rows: room for cache misses, but not for a search.
#define GROWTH_ROW(row_name, row_title, run, usual)                                                \
    {                                                                                              \
        .name = "growth/" row_name, .title = (row_title), .limit = 1.5,                            \
        .work = &(const struct growth){run, usual},                                                \
        .contenders = {{"ours", measure_growth, &(const size_t){10}},                              \
                       {"ours at a tenth", measure_growth, &(const size_t){1}}},                   \
    }
