// The events of a trace, and their JSON.
#pragma once

#include "base/text.h"

enum trace_category {
    TRACE_KERNEL,
    TRACE_COPY,
    TRACE_CALLBACK,
    TRACE_WAIT,
    TRACE_RECORD,
    TRACE_COMPILE,
    TRACE_LOOP,
    TRACE_RANGE,
    TRACE_TRACK, // Not a slice: it names the stream's track.
};

/// A plain record.
struct trace_event {
    const char *name; // A range owns it. Any other lives until the process ends.
    uint64_t start_ns, end_ns;
    // Bytes of a copy, items of a loop, the depth of a range, the id of a track's stream, or the
    // arrow that leads from a record to a wait.
    uint64_t detail;
    uint32_t track;
    enum trace_category category;
};

void trace_event_release(const struct trace_event *event);

/// The rank that an MPI launcher gave this process, or -1.
int trace_rank(void);

/// Appends the start of the array, with an event that names the process.
void trace_format_header(struct text *json, uint32_t process);

/// Appends a comma and an element for each event.
void trace_format_events(struct text *json, uint32_t process, const struct trace_event *events,
                         size_t count);
