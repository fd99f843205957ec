// Results in T4 or in KTT's own JSON, read as a tuning cache.
#pragma once

#include "tune/spec.h"

/// A new cache with the file's results under the spec's keys, or NULL if it is of neither format.
json_t *foreign_to_cache(const json_t *file, const char *path, const struct spec *spec);
