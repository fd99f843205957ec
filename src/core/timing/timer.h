// Timing a stream's commands, for the trace and for `ANYDSL_PROFILE`.
#pragma once

#include "core/stream/runner.h"

/// Whether the program has asked for either.
bool timing_is_on(void);

/// The observer that times one stream of `device`. NULL without memory.
struct observer *timer_for_stream(const struct device *device);

/// Accounts for the finished commands of all streams.
void timers_collect(void);

/// Ends the ranges that the program has left open.
void timers_end_ranges(void);

/// The time of all finished kernels under `ANYDSL_PROFILE`, else 0.
uint64_t timers_kernel_ns(void);
