// Rows that compare the cost per item at ten times the usual size with that at the usual size.
#pragma once

#include "bench.h"

struct growth {
    /// Does the job for that many items, and returns the nanoseconds that count.
    uint64_t (*run)(size_t items);
    size_t usual;
};

/// `factor` points at what the usual size is multiplied by.
double measure_growth(const void *growth, const void *factor);

// It leaves room for cache misses, but not for a search or a contended lock.
#define GROWTH_LIMIT 1.5

/// The name of a row's peer, which tells the reader the usual size.
#define AT_USUAL(usual) "ours at the usual " #usual

#define GROWTH_ROW(row_name, row_title, run, usual)                                                \
    {                                                                                              \
        .name = "growth/" row_name, .title = (row_title), .limit = GROWTH_LIMIT,                   \
        .work = &(const struct growth){run, usual},                                                \
        .contenders = {{"ours", measure_growth, &(const size_t){10}},                              \
                       {AT_USUAL(usual), measure_growth, &(const size_t){1}}},                     \
    }
