// Counting what the library holds.
#pragma once

#include "hardening/faults/inject.h"

#include <stddef.h>

struct census {
    long counts[RESOURCE_COUNT];
};

extern const char *const resource_names[RESOURCE_COUNT];

/// Waits until the other threads are asleep, and counts.
struct census census_take(void);

/// A bit for each resource of which there is more in `now`.
unsigned census_excess(const struct census *now, const struct census *before);

/// The number of names in a folder, but for those that match `ignored`, a pattern or NULL.
long count_entries(const char *path, const char *ignored);
