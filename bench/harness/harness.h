// Measuring rows and reporting on them.
#pragma once

#include "bench.h"

#include <stdio.h>

enum { MAX_ROUNDS = 99 };

enum outcome { MEASURED, SKIPPED, FAILED };

/// One contender's measurements.
struct series {
    enum outcome outcome;
    char reason[512]; // Unless measured.
    int count;
    double values[MAX_ROUNDS];
    double median;
};

enum verdict { MET, MISSED, REPORTED, CHECKED, LEFT_OUT, WRONG };

struct result {
    struct row row;
    int contender_count;
    struct series series[MAX_CONTENDERS];
    enum verdict verdict;
    int best_peer; // 0 if there is none.
    double ratio;  // Of the medians; without peers, our median.
    double spread; // The interquartile range of the rounds' ratios, as a fraction of `ratio`.
};

/// Runs a program, and adds the number that it prints to `series`, or else the reason for none.
void run_process(const char *const *arguments, struct series *series);

/// Measures each contender in turn, `rounds` times over. With `other_library`, the one peer is our
/// own contender on that build of libruntime.so.
void run_row(const struct row *row, int rounds, const char *other_library, struct result *result);

static inline bool has_figures(const struct result *result)
{
    return result->verdict != LEFT_OUT && result->verdict != WRONG;
}

void print_heading(void);
void print_result(const struct result *result, bool every_contender);

void write_json(FILE *file, const struct result *results, size_t count);
void write_markdown(FILE *file, const struct result *results, size_t count);
void write_chart(FILE *file, const struct result *results, size_t count);
