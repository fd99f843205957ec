#include "tune/data.h"

#include "files.h"

#include <math.h>

// IEEE 754's binary16, which the compilers that we support do not all have.
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_BITS = 10, HALF_LEAST_EXPONENT = -14 };

static uint16_t half_from_double(double value)
{
    const int exponent =
        value != 0 && ilogb(value) > HALF_LEAST_EXPONENT ? ilogb(value) : HALF_LEAST_EXPONENT;
    // The leading 1 of a normal number carries into the exponent's bits.
    const double bits = ldexp(exponent - HALF_LEAST_EXPONENT, HALF_BITS) +
                        nearbyint(ldexp(fabs(value), HALF_BITS - exponent));
    return (uint16_t)((signbit(value) ? HALF_SIGN : 0) | (int)fmin(bits, HALF_INFINITY));
}

static double half_to_double(uint16_t half)
{
    const int bits = half & ~HALF_SIGN;
    const int shift = bits >> HALF_BITS ? (bits >> HALF_BITS) - 1 : 0;
    double size = ldexp(bits - (shift << HALF_BITS), shift + HALF_LEAST_EXPONENT - HALF_BITS);
    if (bits >= HALF_INFINITY)
        size = bits == HALF_INFINITY ? INFINITY : NAN;
    return half & HALF_SIGN ? -size : size;
}

void data_set_real(struct element_type type, void *data, size_t i, double number)
{
    if (type.size == sizeof(double))
        ((double *)data)[i] = number;
    else if (type.size == sizeof(float))
        ((float *)data)[i] = (float)number;
    else
        ((uint16_t *)data)[i] = half_from_double(number);
}

void data_set(const struct argument *argument, void *data, size_t i, struct value value)
{
    const struct element_type type = argument->type;
    const long double number = value_is_int(value) ? (long double)value.integer : value.real;
    if (type.kind == REAL) {
        data_set_real(type, data, i, (double)number);
        return;
    }
    const long double end = ldexpl(1, (int)type.size * 8 - (type.kind == SIGNED));
    if (number >= end || number < (type.kind == SIGNED ? -end : 0))
        field_die(argument->field, "%Lg does not fit the Type of '%s'", number, argument->name);
    const uint64_t bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    if (type.size == sizeof(uint64_t))
        ((uint64_t *)data)[i] = bits;
    else if (type.size == sizeof(uint32_t))
        ((uint32_t *)data)[i] = (uint32_t)bits;
    else if (type.size == sizeof(uint16_t))
        ((uint16_t *)data)[i] = (uint16_t)bits;
    else
        ((uint8_t *)data)[i] = (uint8_t)bits;
}

long double data_get(struct element_type type, const void *data, size_t i)
{
    const bool is_signed = type.kind == SIGNED;
    if (type.kind == REAL && type.size == sizeof(uint16_t))
        return half_to_double(((const uint16_t *)data)[i]);
    if (type.kind == REAL)
        return type.size == sizeof(float) ? ((const float *)data)[i] : ((const double *)data)[i];
    if (type.size == sizeof(uint64_t))
        return is_signed ? (long double)((const int64_t *)data)[i] : ((const uint64_t *)data)[i];
    if (type.size == sizeof(uint32_t))
        return is_signed ? (long double)((const int32_t *)data)[i] : ((const uint32_t *)data)[i];
    if (type.size == sizeof(uint16_t))
        return is_signed ? ((const int16_t *)data)[i] : ((const uint16_t *)data)[i];
    return is_signed ? ((const int8_t *)data)[i] : ((const uint8_t *)data)[i];
}

static void *read_binary(const struct argument *argument, const struct fill *fill)
{
    const char *path = spec_find_file(fill->file);
    const struct text file = read_file(path, argument_bytes(argument));
    if (file.size != argument_bytes(argument))
        field_die(fill->file, "'%s' has %zu bytes, but the argument has %zu", path, file.size,
                  argument_bytes(argument));
    return file.data;
}

void *data_create(const struct argument *argument, const struct fill *fill)
{
    if (fill->kind == FILL_BINARY)
        return read_binary(argument, fill);
    void *data = allocate(argument->count, argument->type.size);
    struct scope scope = {0};
    anydsl_random_seed((uint32_t)fill->seed);
    for (size_t i = 0; i < argument->count; i++) {
        struct value value = fill->value;
        if (fill->kind == FILL_RANDOM)
            value = value_of_float(anydsl_random_val_f32() * value_as_double(fill->value));
        if (fill->kind == FILL_GENERATOR) {
            scope.slots[0] = value_of_int((int64_t)i);
            value = formula_evaluate(&fill->generator, &scope);
            if (!value_is_number(value))
                field_die(fill->generator.field, "expected a number");
            pool_free(&scope.pool);
        }
        data_set(argument, data, i, value);
    }
    return data;
}

void *data_copy(const struct argument *argument, const void *data)
{
    return memcpy(allocate(1, argument_bytes(argument)), data, argument_bytes(argument));
}

size_t data_first_difference(const void *left, const void *right, size_t size)
{
    if (memcmp(left, right, size) == 0)
        return size;
    size_t at = 0;
    while (((const char *)left)[at] == ((const char *)right)[at])
        at++;
    return at;
}

void data_print(struct text *out, const struct argument *argument, const void *data)
{
    for (size_t i = 0; i < argument->count; i++) {
        const long double number = data_get(argument->type, data, i);
        if (isfinite(number))
            text_printf(out, argument->type.kind == REAL ? "%.17Le," : "%.0Lf,", number);
        else
            text_printf(out, "%d.0 / 0.0,", (number > 0) - (number < 0));
    }
}
