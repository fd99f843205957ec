// Which devices may use the memory at a location.
#pragma once

#include "core/memory/allocation.h"

bool location_is_host_visible(const struct location *location);

/// Fails unless the pointer may be named with `device`.
anydsl_status_t location_check_use(const struct location *location, const struct device *device);

/// Also gives the device's kernels access to it, where it is another device's.
anydsl_status_t location_admit(const struct location *location, const struct device *device);
