// Running a stream's commands, or handing them to its driver. One thread at a time does so: the
// submitter while the backlog is empty, and else the stream's own.
#pragma once

#include "core/stream/command.h"
#include "core/stream/failures.h"
#include "core/stream/mark.h"

struct runner;

/// What times a stream's commands.
struct observer {
    /// Calls one of the two `runner_execute` functions.
    anydsl_status_t (*run)(struct observer *observer, struct runner *runner,
                           struct command *command);
    /// The stream is put to use under a new id.
    void (*restart)(struct observer *observer, int32_t stream_id);
    /// A wait for the stream has ended.
    void (*publish)(struct observer *observer);
    /// Whether it has nothing left to publish. Never blocks, and says no if it would have to.
    bool (*is_drained)(struct observer *observer);
};

/// Each stream that users can name has an observer, which gets commands only while this is set.
/// It publishes nothing: an observer is made with its stream.
extern atomic_bool observers_are_on;

static inline struct observer *observer_if_on(struct observer *observer)
{
    return atomic_load_explicit(&observers_are_on, memory_order_relaxed) ? observer : NULL;
}

struct runner { // NOLINT(clang-analyzer-optin.performance.Padding): it keeps threads apart.
    struct device *device;
    struct queue *queue;
    struct mark_pool *marks;
    struct failures *failures;
    struct observer *observer; // Or NULL.

    _Alignas(CACHE_LINE) atomic_bool is_blocked;
    const anydsl_context_t *context; // NULL, or `hooks`.
    anydsl_context_t hooks;
};

void runner_init(struct runner *runner, struct device *device, struct queue *queue,
                 struct mark_pool *marks, struct failures *failures, struct observer *observer);

/// Forgets the context, without calling its hooks.
void runner_reset(struct runner *runner);

/// Whether the submitter may run the command, since that would keep it waiting for nothing.
bool runner_can_run_now(const struct runner *runner, const struct command *command);

/// Runs a command for its submitter, who gets the failure. After an earlier failure, skips it.
anydsl_status_t runner_run(struct runner *runner, struct command *command);

/// The same from the backlog, where a failure becomes the stream's.
void runner_run_deferred(struct runner *runner, struct command *command);

/// Whether it is in a callback or a wait, which may depend on any other thread.
bool runner_is_blocked(const struct runner *runner);

/// For an observer: the work itself.
anydsl_status_t runner_execute(struct runner *runner, struct command *command);

/// The same between two marks of the driver, for the caller to release. Either may be missing.
anydsl_status_t runner_execute_timed(struct runner *runner, struct command *command,
                                     struct mark **start, struct mark **end);
