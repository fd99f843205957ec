// Whether an output is right.
#pragma once

#include "tune/data.h"

/// What an output must hold.
struct expectation {
    void *values;
    double *errors;      // What rounding may do to each value, or NULL where that is not known.
    double typical_size; // Of the values. It stands in for `errors`.
};

/// The relative error that a right result of this floating-point type may have.
double compare_precision(struct element_type type);

/// Takes over `values`.
struct expectation compare_expect(const struct argument *argument, void *values);

bool compare_element(const struct argument *argument, const struct expectation *expected,
                     const void *actual, size_t i);

/// Whether `actual` passes the argument's validation. If not, says where it differs.
bool compare_all(const struct argument *argument, const struct expectation *expected,
                 const void *actual, struct problem *problem);
