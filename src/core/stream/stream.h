// Streams: in-order queues of commands, the same on every platform.
//
// Each command gets the next ticket. While the backlog is empty, the submitter hands commands
// straight to the driver. One that would keep it waiting (a callback, a wait for another device, a
// kernel on the host) goes to the backlog, as does all that follows it.
//
// A stream is never freed, but reused under a new id on the same device. So a pointer to one is
// always safe, and the calls that take an id check that it is still the stream that was meant.
#pragma once

#include "core/memory/pointer_cache.h"
#include "core/stream/backlog.h"

struct stream;

enum { STREAM_CLOSED = -1 };

/// The stream whose command this thread runs or helps with, or NULL.
static inline struct stream *served_stream(void)
{
    return thread_waiter ? thread_waiter->stream : NULL;
}

struct device *stream_device(const struct stream *stream);

/// NULL unless its commands are timed.
struct observer *stream_observer(const struct stream *stream);

/// Whether waiting for it would neither take time nor report anything, as far as its own work goes.
bool stream_is_idle(const struct stream *stream);

/// The same, and no other library can have work on its queue.
bool stream_needs_no_wait(const struct stream *stream);

/// Whether it skips work, or some thread has yet to be told that it did.
bool stream_has_failure(const struct stream *stream);

// ---- Capture ------------------------------------------------------------------------------------

/// The sequence that gets its launches and copies, or 0. Meanwhile it takes no commands.
anydsl_sequence_t stream_capture(const struct stream *stream);

anydsl_status_t stream_begin_capture(struct stream *stream, int32_t id, anydsl_sequence_t sequence);
anydsl_status_t stream_end_capture(struct stream *stream, int32_t id, anydsl_sequence_t *sequence);
anydsl_status_t stream_check_not_captured(const struct stream *stream);

/// The same for a wait for the device. Another thread's capture of a created stream does not count.
anydsl_status_t streams_check_not_captured(const struct device *device);

// ---- Submitting ---------------------------------------------------------------------------------

/// Waits for room, locks the stream, and starts a command that is followed by `extra` bytes. From
/// here on, memory that is released waits for this command. Commit or abandon it to unlock.
anydsl_status_t stream_begin(struct stream *stream, int32_t id, enum command_kind kind,
                             size_t extra, struct command **command);

// These five are for a command that was begun.

/// Gives a command that was begun without extra bytes that many. It may move, and is not filled in
/// yet. Without memory, it stays as it was.
anydsl_status_t stream_extend(struct stream *stream, size_t extra, struct command **command);

struct pointer_cache *stream_pointers(struct stream *stream);

/// Whether committing would run the command, and not put it into the backlog.
bool stream_would_run_now(const struct stream *stream, const struct command *command);

anydsl_status_t stream_commit(struct stream *stream, struct command *command);
void stream_abandon(struct stream *stream, struct command *command);

/// Queues a mark with a timestamp, for the caller to release.
anydsl_status_t stream_mark(struct stream *stream, int32_t id, struct mark **mark);

anydsl_status_t stream_enqueue_wait(struct stream *stream, int32_t id, struct mark *mark);
anydsl_status_t stream_enqueue_callback(struct stream *stream, int32_t id, void (*function)(void *),
                                        void *user);

/// Queues the beginning of a context, or for NULL the end of the current one.
anydsl_status_t stream_enqueue_context(struct stream *stream, int32_t id,
                                       const anydsl_context_t *context);

/// Queues the beginning of a range in the trace, or for NULL the end of the innermost one.
anydsl_status_t stream_enqueue_range(struct stream *stream, int32_t id, const char *name);

/// Queues a mark if it takes one to learn that `ticket` has passed. Never blocks, and so may do
/// nothing until it is called again.
void stream_request_fence(struct stream *stream, uint64_t ticket);

/// Gives out the driver's objects, once the driver has all the stream's work.
anydsl_status_t stream_expose(struct stream *stream, int32_t id, anydsl_native_t *native);

// ---- For wait.c and for exit --------------------------------------------------------------------

/// All streams that users can name. The list only grows, at the front.
struct stream *stream_first(void);
struct stream *stream_next(const struct stream *stream);

struct queue *stream_queue(struct stream *stream);
struct backlog *stream_backlog(struct stream *stream);

/// `STREAM_CLOSED` from when it is destroyed. The latest id stays until it is reused.
int32_t stream_id(const struct stream *stream);
int32_t stream_latest_id(const struct stream *stream);

/// Whether the work of any stream has ever queued work on a created stream other than its own.
bool streams_feed_each_other(void);

struct work_lock *stream_lock(struct stream *stream);

/// The same as `stream_mark`, but it may have no time. Needs the lock, and never waits for room.
anydsl_status_t stream_mark_locked(struct stream *stream, struct mark **mark);

/// The same, but takes the latest command for the mark where the platform can. It has no time.
anydsl_status_t stream_mark_end(struct stream *stream, struct mark **mark);

/// Whether the driver's own wait will do, which is the fastest. Needs the lock.
bool stream_can_finish_natively(const struct stream *stream);

/// Whether some thread may have yet to be told of a failure before the mark.
bool stream_may_have_notes(const struct mark *mark);

/// A wait has reported the mark's failure. Its stream works again if that was all its work.
void stream_resume_after(const struct mark *mark);

/// Waits for a destroyed stream, whose `COMMAND_CLOSE` has `ticket`. Without a deadline, fails if
/// that would deadlock.
anydsl_status_t stream_wait_closed(struct stream *stream, uint64_t ticket, uint64_t deadline_ns);

// ---- For stream_table.c -------------------------------------------------------------------------

/// Makes the observer of a stream, or gives NULL without memory.
typedef struct observer *(*observer_maker)(const struct device *device);

enum stream_use {
    STREAM_DEFAULT, // Behind a plain device id.
    STREAM_CREATED,
    STREAM_SERVICE, // The runtime's own. Whoever uses it waits, and keeps the memory alive.
    STREAM_USE_COUNT,
};

/// Opens a queue, or borrows `wrapped`, for the closed `*stream`. If that is NULL, makes a new one.
anydsl_status_t stream_open(struct device *device, enum stream_use use, void *wrapped,
                            observer_maker make_observer, struct stream **stream);

/// Puts an open stream to use.
void stream_set_id(struct stream *stream, int32_t id);

/// Takes its id away, and queues its end. Its thread then calls `closed(stream)`, which must call
/// `stream_close`. `*ticket` is what the caller has to wait for, or 0.
anydsl_status_t stream_retire(struct stream *stream, int32_t id, void (*closed)(void *),
                              uint64_t *ticket);

/// Closes the queue of a stream that has no id and no work. It can then be opened again.
void stream_close(struct stream *stream);

/// For a list of closed streams.
struct stream **stream_reuse_link(struct stream *stream);
