// Timing a stream's commands, for the trace and for `ANYDSL_PROFILE`.
#pragma once

#include "base/fork.h"

#include <anydsl_runtime.h>

struct command;
struct span;
struct stream;

/// The timed commands of one stream whose times are not known yet. Starts zeroed.
struct span_list {
    struct work_lock lock;
    struct span *first, *last;
    uint32_t added;
    _Atomic int32_t id;     // Of the stream, also while that is closing.
    _Atomic uint32_t track; // 0 until its first event.
    uint64_t last_end_ns;
};

/// Whether commands are to be timed at all.
bool span_wanted(void);

typedef anydsl_status_t (*command_runner)(struct stream *, const struct command *);

/// Runs a command through `run`, and times it.
anydsl_status_t span_run(struct stream *stream, const struct command *command, command_runner run);

/// Starts a new track in the trace, for the stream that now has this list.
void span_rename(struct span_list *spans, int32_t id);

/// Accounts for the finished commands of all streams.
void span_collect_all(void);

/// Whether no command is left to account for. Never blocks, and says no if it would have to.
bool span_all_collected(struct span_list *spans);

/// Accounts for the stream's finished commands, and writes the trace.
void span_publish(struct stream *stream);

/// The time of all finished kernels under `ANYDSL_PROFILE`, else 0.
uint64_t span_kernel_time_ns(void);
