// Results as other tuners write them, put into the form of the spec's own cache for a replay.
#pragma once

#include "tune/spec.h"

/// Takes over T4, KTT's JSON or a cache, and gives a cache with the spec's keys. Parameters are
/// matched by name. One that the file lacks has its default, and one that the spec lacks must have
/// a single value.
json_t *foreign_to_cache(json_t *file, const char *path, const struct spec *spec);
