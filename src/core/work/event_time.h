// The times of events, on one device and across devices.
#pragma once

#include "core/stream/mark.h"

/// Gives `UINT64_MAX` for a pair that has no duration. `start` must belong to `device`, unless that
/// is NULL.
anydsl_status_t event_elapsed(const struct device *device, anydsl_event_t start, anydsl_event_t end,
                              uint64_t *ns);

anydsl_status_t event_host_time(anydsl_event_t event, struct host_time *time);
