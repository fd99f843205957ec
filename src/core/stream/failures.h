// A stream's failures, and who has yet to be told of them.
//
// After a failure the stream skips its work, until a wait has reported that. The failure would then
// be gone for everyone else. So it is also noted for each thread whose work failed or was skipped,
// and once more for the stream's owner: whoever next waits for that stream, and not for its device.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/// Part of a stream. Starts zeroed.
struct failures {
    _Atomic(struct failure *) current; // Why work is skipped, or NULL.
    uint64_t ticket;                   // Of the command that it came from.
    _Atomic uint64_t reported_through; // If that covers `ticket`, later commands run again.
    atomic_uint notes;
    _Atomic int32_t stream_id;
};

enum wait_kind {
    WAIT_FOR_STREAM, // Also for one of its events.
    WAIT_FOR_COPY,   // The same, but it tells the thread nothing about other buffers.
    WAIT_FOR_DEVICE, // It leaves the owner's note.
};

static inline bool failures_skip_work(const struct failures *failures)
{
    return failures->current != NULL;
}

/// Whether some thread has yet to be told of one.
static inline bool failures_are_noted(const struct failures *failures)
{
    return failures->notes > 0;
}

/// Either of the two.
static inline bool failures_are_unreported(const struct failures *failures)
{
    return failures_skip_work(failures) || failures_are_noted(failures);
}

// These two are for whoever runs the stream's commands. What they give belongs to the stream.

/// The failure for which the command with `ticket` is skipped, or NULL.
static inline struct failure *failures_at(struct failures *failures, uint64_t ticket)
{
    struct failure *failure = failures->current;
    if (!failure)
        return NULL;
    const uint64_t reported_through = failures->reported_through;
    if (reported_through < failures->ticket || ticket <= reported_through)
        return failure;
    failures->current = NULL;
    failure_release(failure);
    return NULL;
}

/// Notes that the command with `ticket`, which `thread` queued, failed or was skipped. Takes over
/// `failure`, which becomes the stream's unless that has one. Gives the stream's.
struct failure *failures_add(struct failures *failures, uint64_t thread, uint64_t ticket,
                             struct failure *failure);

/// A wait has reported the failure, so the commands after `ticket` run again.
void failures_resume_after(struct failures *failures, uint64_t ticket);

/// The command with `ticket` waits for the work of another stream up to `other_ticket`. So what
/// this thread has yet to be told of that work concerns this stream too.
void failures_inherit(struct failures *failures, uint64_t ticket, int32_t other_id,
                      uint64_t other_ticket);

/// The stream is put to use under an id.
void failures_open(struct failures *failures, int32_t stream_id);

/// Lets the stream work again, and leaves its notes to its device.
void failures_close(struct failures *failures);

/// In a forked child, lets new work run. `cancelled` is the failure of the unfinished work up to
/// `ticket`, or NULL if there is none.
void failures_after_fork(struct failures *failures, uint64_t ticket, struct failure *cancelled);

/// Takes this thread's notes on the work of `id` up to `ticket`. Gives the failure of one, for the
/// caller to release, or NULL.
struct failure *failures_take(int32_t id, uint64_t ticket, enum wait_kind kind);

/// The same for all of a device's closed streams, with their failures that nobody was told of.
struct failure *failures_take_closed(int32_t device);

/// Prints the failures of this process that no wait has reported.
void failures_print_unreported(void);
