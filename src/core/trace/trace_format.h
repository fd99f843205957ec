// Trace events as JSON.
#pragma once

#include "base/text.h"
#include "core/trace/trace.h"

/// The rank that an MPI launcher gave this process, or -1.
int trace_rank(void);

/// Appends the start of the array, with an event that names the process.
void trace_format_header(struct text *json, uint32_t process);

/// Appends a comma and an element for each event.
void trace_format_events(struct text *json, uint32_t process, const struct trace_event *events,
                         size_t count);
