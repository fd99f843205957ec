// The Chrome trace that `ANYDSL_TRACE` asks for: a JSON array of events, which is complete and
// valid after each write. Events wait in a bounded buffer that is written when it is full, when the
// program waits for a stream, ten times a second, and at exit.
#pragma once

#include "core/trace/trace_event.h"
#include "os/clock.h"

#include <stdatomic.h>
#include <stdbool.h>

enum trace_state { TRACE_UNDECIDED, TRACE_OFF, TRACE_ON };
extern _Atomic enum trace_state trace_state;

/// Opens the file if one is asked for and this is the first call. True if tracing is on.
bool trace_start(void);

/// Begin and end a trace while the program runs.
anydsl_status_t trace_open(const char *pattern);
anydsl_status_t trace_close(void);

static inline bool trace_is_on(void)
{
    return atomic_load_explicit(&trace_state, memory_order_relaxed) != TRACE_OFF && trace_start();
}

/// When a call began the latest trace, or 0 if that covers the whole program.
uint64_t trace_begun_ns(void);

/// Takes over what the event owns.
void trace_add(const struct trace_event *event);

/// Adds a slice that ends now to this thread's track.
void trace_add_to_thread(uint64_t start_ns, enum trace_category category, const char *name,
                         uint64_t detail);

/// The time for `trace_end`, or 0 if tracing is off.
static inline uint64_t trace_begin(void)
{
    return trace_is_on() ? clock_ns() : 0;
}

static inline void trace_end(uint64_t start_ns, enum trace_category category, const char *name,
                             uint64_t detail)
{
    if (start_ns != 0)
        trace_add_to_thread(start_ns, category, name, detail);
}

/// A new track, named after a stream.
uint32_t trace_add_track(int32_t stream_id);

/// False for 0, and for a track of an earlier trace.
bool trace_has_track(uint32_t track);

/// Writes what the buffer holds.
void trace_flush(void);

/// Whether a thread that has nothing else to do should flush, which shortens the flush that the
/// program's next wait has to make.
bool trace_is_worth_flushing(void);

/// Sets what adds the events of finished device work, before a timed flush and the last one.
void trace_set_collector(void (*collect)(void));

/// Flushes, and from now on writes each event at once, for `atexit` handlers that run later.
void trace_finish(void);
