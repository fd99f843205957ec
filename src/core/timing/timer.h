// Timing a stream's commands, for the trace and for `ANYDSL_PROFILE`.
#pragma once

#include "core/stream/runner.h"

/// As `trace_open` and `trace_close`, and the streams' commands are timed in between.
anydsl_status_t timers_begin_trace(const char *pattern);
anydsl_status_t timers_end_trace(void);

/// The observer that times one stream of `device`. NULL without memory.
struct observer *timer_for_stream(const struct device *device);

/// Accounts for the finished commands of all streams.
void timers_collect(void);

/// Ends the ranges that the program has left open.
void timers_end_ranges(void);

/// The time of all finished kernels under `ANYDSL_PROFILE`, else 0.
uint64_t timers_kernel_ns(void);
