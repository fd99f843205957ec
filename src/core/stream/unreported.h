// Who has yet to be told of a stream's failure.
//
// The first wait that reports a failure lets the stream work again, so the failure would be gone
// for everyone else. It is therefore noted for each thread whose work failed or was skipped, and
// once more for the stream's owner: whoever next waits for that stream, and not for its device.
#pragma once

#include "base/error.h"

struct mark;
struct stream;

enum wait_kind {
    WAIT_FOR_STREAM, // Also for one of its events.
    WAIT_FOR_COPY,   // The same, but it tells the thread nothing about other buffers.
    WAIT_FOR_DEVICE, // It leaves the owner's note.
};

/// Notes that the command with `ticket`, which `thread` queued, did not complete.
void unreported_add(struct stream *stream, uint64_t thread, uint64_t ticket,
                    struct failure *failure);

/// The command with `ticket` waits for `mark`, so what this thread has yet to be told of the work
/// before that concerns `stream` too.
void unreported_inherit(struct stream *stream, uint64_t ticket, const struct mark *mark);

/// Takes this thread's notes on the work of `id` up to `ticket`. Gives the failure of one, for the
/// caller to release, or NULL.
struct failure *unreported_take(int32_t id, uint64_t ticket, enum wait_kind kind);

/// The same for all of a device's closed streams, with their failures that nobody was told of.
struct failure *unreported_take_closed(int32_t device);

/// Leaves a closing stream's notes to its device.
void unreported_close(struct stream *stream);

/// In a forked child, notes that the stream's unfinished work will never run there.
void unreported_cancel(struct stream *stream);

/// Prints the failures of this process that no wait has reported.
void unreported_print(void);
