#include "tune/expression.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

// Python writes a float without an exponent where that would be in this range.
enum { LEAST_PLAIN_EXPONENT = -4, MOST_PLAIN_EXPONENT = 15 };

static const char too_large[] = "a number is too large";
static const char by_zero[] = "division by zero";

struct pool {
    struct pool *older;
    max_align_t data[];
};

void *pool_allocate(struct pool **pool, size_t size)
{
    struct pool *block = allocate(1, sizeof *block + size);
    block->older = *pool;
    *pool = block;
    return block->data;
}

void pool_free(struct pool **pool)
{
    while (*pool) {
        struct pool *older = (*pool)->older;
        free(*pool);
        *pool = older;
    }
}

bool value_is_true(struct value value)
{
    if (value.kind == VALUE_STRING)
        return value.string[0] != '\0';
    return value.kind == VALUE_LIST ? value.count > 0 : value_as_double(value) != 0;
}

/// Python does not round an integer to compare it. A long double holds them all.
static long double exactly(struct value number)
{
    return number.kind == VALUE_FLOAT ? number.real : (long double)number.integer;
}

bool value_order(struct value left, struct value right, int *order)
{
    if (left.kind == VALUE_STRING && right.kind == VALUE_STRING)
        *order = strcmp(left.string, right.string);
    else if (value_is_number(left) && value_is_number(right))
        *order = (exactly(left) > exactly(right)) - (exactly(left) < exactly(right));
    else
        return false;
    return true;
}

static const char *raise_int(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent > 0; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return too_large;
    return NULL;
}

static const char *calculate_ints(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    switch (operation) {
    case OP_ADD:
        return __builtin_add_overflow(a, b, result) ? too_large : NULL;
    case OP_SUBTRACT:
        return __builtin_sub_overflow(a, b, result) ? too_large : NULL;
    case OP_MULTIPLY:
        return __builtin_mul_overflow(a, b, result) ? too_large : NULL;
    case OP_POWER:
        return raise_int(a, b, result);
    default:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return b == 0 ? by_zero : too_large;
        // Python rounds a quotient down, so a remainder has the divisor's sign.
        const bool rounds = a % b != 0 && (a < 0) != (b < 0);
        *result = operation == OP_MODULO ? a % b + (rounds ? b : 0) : a / b - rounds;
        return NULL;
    }
}

static const char *calculate_bits(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    enum { VALUE_BITS = 63 };
    if (operation > OP_SHIFT_RIGHT)
        *result = operation == OP_BIT_AND ? a & b : operation == OP_BIT_OR ? a | b : a ^ b;
    else if (b < 0)
        return "a shift is negative";
    else if (operation == OP_SHIFT_RIGHT)
        *result = a >> (b < VALUE_BITS ? b : VALUE_BITS);
    else if (b >= VALUE_BITS || __builtin_mul_overflow(a, INT64_C(1) << b, result))
        return too_large;
    return NULL;
}

static double calculate_floats(enum operation operation, double a, double b)
{
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return pow(a, b);
    default: {
        const double rest = fmod(a, b);
        const bool rounds = rest != 0 && (rest < 0) != (b < 0);
        if (operation == OP_MODULO)
            return rest == 0 ? copysign(0, b) : rest + (rounds ? b : 0);
        // This is all but whole. Python takes a half down.
        const double quotient = (a - rest) / b - rounds;
        return copysign(floor(quotient) + (2 * (quotient - floor(quotient)) > 1), a / b);
    }
    }
}

/// Rounds once, as Python does. `b` is not 0.
static double divide_ints(int64_t a, int64_t b)
{
    const uint64_t divisor = b < 0 ? -(uint64_t)b : (uint64_t)b;
    const uint64_t dividend = a < 0 ? -(uint64_t)a : (uint64_t)a;
    if ((dividend | divisor) >> DBL_MANT_DIG == 0)
        return (double)a / (double)b;
    uint64_t quotient = dividend / divisor;
    uint64_t rest = dividend % divisor;
    int shift = 0;
    // Two bits more than a double has, of which the last says whether anything is left over.
    for (; rest != 0 && quotient >> (DBL_MANT_DIG + 1) == 0; shift++) {
        quotient = 2 * quotient + 2 * rest / divisor;
        rest = 2 * rest % divisor;
    }
    const double size = ldexp((double)(quotient | (rest != 0)), -shift);
    return (a < 0) != (b < 0) ? -size : size;
}

const char *value_calculate(enum operation operation, struct value left, struct value right,
                            struct value *result)
{
    if (!value_is_number(left) || !value_is_number(right))
        return "arithmetic needs numbers";
    if (operation >= OP_SHIFT_LEFT) {
        if (!value_is_int(left) || !value_is_int(right))
            return "operations on bits need whole numbers";
        *result = value_of_int(0);
        return calculate_bits(operation, left.integer, right.integer, &result->integer);
    }
    if (value_is_int(left) && value_is_int(right) && operation != OP_DIVIDE &&
        (operation != OP_POWER || right.integer >= 0)) {
        *result = value_of_int(0);
        return calculate_ints(operation, left.integer, right.integer, &result->integer);
    }
    const bool divides =
        operation == OP_DIVIDE || operation == OP_FLOOR_DIVIDE || operation == OP_MODULO;
    if (divides && value_as_double(right) == 0)
        return by_zero;
    if (operation == OP_DIVIDE && value_is_int(left) && value_is_int(right)) {
        *result = value_of_float(divide_ints(left.integer, right.integer));
        return NULL;
    }
    *result =
        value_of_float(calculate_floats(operation, value_as_double(left), value_as_double(right)));
    return isfinite(result->real) ? NULL : "a result is too large, or no real number";
}

static char *float_text(double real)
{
    char shortest[32];
    int decimals = 0;
    for (;; decimals++) {
        snprintf(shortest, sizeof shortest, "%.*e", decimals, real);
        if (strtod(shortest, NULL) == real || decimals + 1 == DBL_DECIMAL_DIG)
            break;
    }
    const int exponent = (int)strtol(strchr(shortest, 'e') + 1, NULL, 10);
    if (exponent < LEAST_PLAIN_EXPONENT || exponent > MOST_PLAIN_EXPONENT)
        return format_text("%s", shortest);
    return format_text("%.*f", decimals > exponent ? decimals - exponent : 1, real);
}

char *value_text(struct value value)
{
    if (value.kind == VALUE_FLOAT)
        return float_text(value.real);
    if (value.kind == VALUE_INT)
        return format_text("%" PRId64, value.integer);
    if (value.kind == VALUE_BOOL)
        return format_text("%s", value.integer ? "True" : "False");
    return format_text("%s", value.string);
}

json_t *value_to_json(struct value value)
{
    if (value.kind == VALUE_FLOAT)
        return json_real(value.real);
    if (value.kind == VALUE_INT)
        return json_integer(value.integer);
    return value.kind == VALUE_BOOL ? json_boolean(value.integer) : json_text(value.string);
}

struct value value_from_json(const json_t *json)
{
    if (json_is_integer(json))
        return value_of_int(json_integer_value(json));
    if (json_is_real(json))
        return value_of_float(json_real_value(json));
    if (json_is_string(json))
        return (struct value){.kind = VALUE_STRING, .string = json_string_value(json)};
    return json_is_boolean(json) ? value_of_bool(json_is_true(json)) : (struct value){0};
}
