// A stream's backlog: the commands that its submitters could not run, and the thread that works
// through them. Submitters never wait for that thread, nor it for them.
#pragma once

#include "core/stream/runner.h"

struct backlog { // NOLINT(clang-analyzer-optin.performance.Padding): it keeps threads apart.
    struct runner *runner;
    struct waiter *waiter;

    // Written under the stream's lock.
    _Alignas(CACHE_LINE) _Atomic uint64_t last_added; // A ticket.
    bool has_thread;

    _Alignas(CACHE_LINE) _Atomic(struct command *) newest;
    struct event_count grew;

    // Written by its thread.
    _Alignas(CACHE_LINE) _Atomic uint64_t last_run; // A ticket.
    _Atomic(struct command *) taken;                // The rest of the batch that it works on.
    uint64_t exit_ticket;                           // But this is the exiting thread's.
};

/// Counts the commands that streams' own work has put into any backlog.
extern _Atomic uint64_t backlog_follow_ups;

/// Its thread will work for `waiter`.
void backlog_init(struct backlog *backlog, struct runner *runner, struct waiter *waiter);

/// Passes a command to the thread, which this starts if need be. Needs the stream's lock. The
/// thread ends after `COMMAND_CLOSE`.
anydsl_status_t backlog_add(struct backlog *backlog, struct command *command);

/// Starts the thread if need be. Needs the stream's lock.
anydsl_status_t backlog_start(struct backlog *backlog);

/// Has the started thread make the `callback` of a command without a ticket, which that may free.
/// The backlog still counts as empty, so later commands do not wait. Needs the stream's lock.
void backlog_add_errand(struct backlog *backlog, struct command *errand);

/// Needs the stream's lock.
static inline bool backlog_is_empty(const struct backlog *backlog)
{
    return backlog->last_run >= backlog->last_added;
}

/// The commands up to this ticket have left it. Needs the stream's lock.
static inline uint64_t backlog_left_through(const struct backlog *backlog)
{
    return backlog_is_empty(backlog) ? UINT64_MAX : backlog->last_run;
}

/// In a forked child, spoils the outputs of the commands after `passed`.
void backlog_spoil(const struct backlog *backlog, uint64_t passed, struct failure *failure);

/// Forgets its commands and its thread, which has ended or stays with a parent process.
void backlog_reset(struct backlog *backlog);

/// Notes how far `exit` waits: for the commands that it has now, unless that would be for itself.
void backlog_begin_exit(struct backlog *backlog);

enum backlog_state { BACKLOG_DONE, BACKLOG_BLOCKED, BACKLOG_WORKING };

/// How those commands stand. Adds to `*position`, which rises as they are run.
enum backlog_state backlog_exit_state(const struct backlog *backlog, uint64_t *position);
