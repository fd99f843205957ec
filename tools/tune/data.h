// The contents of kernel arguments.
#pragma once

#include "tune/spec.h"

/// The argument's bytes as `fill` describes them, the same in every process. The caller frees them.
void *data_create(const struct argument *argument, const struct fill *fill);

/// Writes the data as the items of a C initializer.
void data_print(FILE *out, const struct argument *argument, const void *data);

/// Whether `actual` passes the argument's validation. If not, says where it differs.
bool data_matches(const struct argument *argument, const void *actual, const void *expected,
                  struct problem *problem);
