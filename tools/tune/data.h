// The contents of kernel arguments.
#pragma once

#include "tune/spec.h"

/// The argument's bytes as `fill` describes them, the same in every process. The caller frees them.
void *data_create(const struct argument *argument, const struct fill *fill);

/// The caller frees it.
void *data_copy(const struct argument *argument, const void *data);

/// A long double holds every 64-bit integer.
long double data_get(struct element_type type, const void *data, size_t i);

/// Dies if an integer does not fit.
void data_set(const struct argument *argument, void *data, size_t i, struct value value);
void data_set_real(struct element_type type, void *data, size_t i, double number);

/// The offset of the first byte that differs, or `size`.
size_t data_first_difference(const void *left, const void *right, size_t size);

/// Writes the data as the items of a C initializer.
void data_print(struct text *out, const struct argument *argument, const void *data);
