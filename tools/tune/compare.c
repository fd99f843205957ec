#include "tune/compare.h"

#include <float.h>
#include <math.h>

#define HALF_PRECISION 2e-3
#define FLOAT_PRECISION 1e-5
#define DOUBLE_PRECISION 1e-11
#define NUMPY_PRECISION 1e-5
#define HALF_TRUE_MIN 0x1p-24

enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG, EXPONENTS = DBL_MAX_EXP - LEAST_EXPONENT };
enum { TENTH = 10, TENTH_TO_MEDIAN = 8, UINT64_DIGITS = 20 };

double compare_precision(struct element_type type)
{
    if (type.size == sizeof(double))
        return DOUBLE_PRECISION;
    return type.size == sizeof(float) ? FLOAT_PRECISION : HALF_PRECISION;
}

static double least_step(struct element_type type)
{
    if (type.size == sizeof(double))
        return DBL_TRUE_MIN;
    return type.size == sizeof(float) ? FLT_TRUE_MIN : HALF_TRUE_MIN;
}

/// The size of the value with this rank, rounded down to a power of two.
static double size_at(const size_t *counts, size_t rank)
{
    int exponent = 0;
    while (rank >= counts[exponent])
        rank -= counts[exponent++];
    return ldexp(1, exponent + LEAST_EXPONENT);
}

/// The median size, or less if many values are far smaller, so that large ones cannot hide those.
static double find_typical_size(const struct argument *argument, const void *values)
{
    size_t counts[EXPONENTS] = {0};
    size_t total = 0;
    for (size_t i = 0; i < argument->count; i++) {
        const double value = (double)data_get(argument->type, values, i);
        if (value != 0 && isfinite(value)) {
            counts[ilogb(value) - LEAST_EXPONENT]++;
            total++;
        }
    }
    if (total == 0)
        return 0;
    return fmin(size_at(counts, (total - 1) / 2), TENTH_TO_MEDIAN * size_at(counts, total / TENTH));
}

struct expectation compare_expect(const struct argument *argument, void *values)
{
    return (struct expectation){values, .typical_size = find_typical_size(argument, values)};
}

static long double tolerance(const struct argument *argument, const struct expectation *expected,
                             size_t i, long double wanted)
{
    if (argument->validation == EACH_RELATIVE)
        return argument->threshold * fabsl(wanted);
    if (argument->validation == NUMPY_CLOSE && argument->type.kind == REAL)
        return argument->threshold + NUMPY_PRECISION * fabsl(wanted);
    if (argument->validation != EACH_CLOSE)
        return argument->threshold;
    if (argument->type.kind != REAL)
        return 0;
    const double precision = compare_precision(argument->type);
    const double error =
        expected->errors ? expected->errors[i] : precision * expected->typical_size;
    return fmax(fmax(precision * fabs((double)wanted), error), least_step(argument->type));
}

/// Adds the element's difference to `*sum`, and tests that.
static bool is_within(const struct argument *argument, const struct expectation *expected,
                      const void *actual, size_t i, long double *sum)
{
    const long double got = data_get(argument->type, actual, i);
    const long double wanted = data_get(argument->type, expected->values, i);
    if (got == wanted || (argument->has_reference && isnan(got) && isnan(wanted)))
        return true;
    *sum += fabsl(got - wanted);
    return isfinite(*sum) && *sum <= tolerance(argument, expected, i, wanted);
}

bool compare_element(const struct argument *argument, const struct expectation *expected,
                     const void *actual, size_t i)
{
    return is_within(argument, expected, actual, i, &(long double){0});
}

bool compare_all(const struct argument *argument, const struct expectation *expected,
                 const void *actual, struct problem *problem)
{
    long double sum = 0;
    for (size_t i = 0; i < argument->count; i++) {
        if (argument->validation != SUM_OF_DIFFERENCES)
            sum = 0;
        if (is_within(argument, expected, actual, i, &sum))
            continue;
        const int digits = argument->type.kind == REAL ? DBL_DIG : UINT64_DIGITS;
        snprintf(problem->text, sizeof problem->text, "%s[%zu] is %.*Lg, and should be %.*Lg",
                 argument->name, i, digits, data_get(argument->type, actual, i), digits,
                 data_get(argument->type, expected->values, i));
        return false;
    }
    return true;
}
