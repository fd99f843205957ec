// Streams: in-order queues of commands, the same on every platform.
//
// Each command gets the next ticket. While the backlog is empty, the submitter hands commands
// straight to the driver. One that the driver cannot take (a callback, a wait for another device,
// anything on the host) goes to the backlog, as does all that follows it, and the stream's own
// thread works through them.
#pragma once

#include "base/thread.h"
#include "base/wait.h"
#include "core/device/device.h"
#include "core/memory/memory.h"
#include "core/memory/pointer_cache.h"
#include "core/memory/spoiled.h"
#include "core/stream/arena.h"
#include "core/stream/busy.h"
#include "core/stream/command.h"
#include "core/stream/context.h"
#include "core/stream/unreported.h"
#include "core/timing/span.h"
#include "sched/waiter.h"

enum {
    STREAM_CLOSED = -1,
    // Back-pressure: a mark ends each window of commands, and only so many may be in flight.
    WINDOW_COUNT = 16,
    WINDOW_LOAD = 1024, // A command weighs 1, plus 1 for each KiB of arguments.
};

/// Never freed, but reused for a later stream of the same device, with tickets rising on. So a
/// pointer to one is always safe, and `id` tells whether it is still the stream that was meant.
struct stream { // NOLINT(clang-analyzer-optin.performance.Padding): it keeps threads apart.
    struct device *device;
    void *queue;
    _Atomic int32_t id;
    _Atomic int32_t latest_id; // As `id`, but kept once it is closed.
    bool observed;             // Its work is traced or profiled.
    bool lends_memory;         // As its device. Beside `observed`, so that one test covers both.
    bool wrapped;              // The queue is the user's.
    atomic_bool exposed;       // The user may queue work that has no ticket.
    bool is_shared;            // On `default_queue`. Waits cover others' work there; exit does not.
    struct stream *next;       // Among those of all devices.
    struct stream *next_free;

    // Written under `lock`.
    _Alignas(CACHE_LINE) struct work_lock lock;
    _Atomic uint64_t submitted;    // The latest ticket.
    _Atomic uint64_t memory_epoch; // Its commands know of no allocation younger than this.
    uint64_t last_work;            // The latest command that a failure would cause or skip.
    uint64_t last_callback;
    _Atomic uint64_t last_backlogged;
    uint64_t submitter; // The thread that queued last, or `NO_THREAD`.
    atomic_bool has_many_submitters;
    bool has_thread;
    struct arena arena;
    struct mark *windows[WINDOW_COUNT];
    uint32_t oldest_window, window_load;
    struct mark *release_fence;
    struct pointer_cache pointers;
    _Atomic(struct mark *) free_marks;

    _Alignas(CACHE_LINE) _Atomic(struct command *) backlog; // Newest first.
    struct event_count backlog_grew;

    // Written by whoever runs its commands.
    _Alignas(CACHE_LINE) struct progress progress;
    _Atomic uint64_t left_backlog;   // The latest ticket that its thread is through with.
    _Atomic(struct command *) taken; // The rest of what its thread took from the backlog.
    _Atomic(struct failure *) failure;
    uint64_t failure_ticket;
    atomic_uint unreported; // Counts its notes in unreported.c.
    atomic_bool is_blocked; // In a callback, or waiting for another stream's backlog.

    // The last ticket whose failure was reported. Later commands run again.
    _Alignas(CACHE_LINE) _Atomic uint64_t forgiven;
    atomic_uint finishers; // Threads inside `queue_finish`.
    uint64_t exit_ticket;  // How far `exit` waits for its backlog.
    struct event_count closed;
    struct span_list spans;
    struct hold_list holds;
    struct busy_link busy;
    struct stream_context context;
    struct waiter waiter;
};

/// Every stream that users can name, linked by `next`. Only ever grows, at the front.
extern _Atomic(struct stream *) all_streams;

/// The stream whose command this thread runs or helps with, or NULL.
static inline struct stream *served_stream(void)
{
    return thread_waiter ? thread_waiter->stream : NULL;
}

// ---- Lifetime (stream_table.c) ------------------------------------------------------------------

anydsl_status_t stream_find(int32_t id, struct stream **stream);

/// The live stream behind an id, which for a plain device id is the default one.
static inline anydsl_status_t stream_get(int32_t id, struct stream **stream)
{
    struct device *device = (uint32_t)id <= ID_DEVICE_MASK ? open_devices[id] : NULL;
    if (device) {
        *stream = device->default_stream;
        return ANYDSL_OK;
    }
    // Its own variable keeps the caller's in a register.
    struct stream *found = NULL;
    anydsl_status_t status = stream_find(id, &found);
    *stream = found;
    return status;
}

anydsl_status_t stream_create_default(struct device *device);
anydsl_status_t stream_create_service(struct device *device);

/// `wrapped` is the user's queue, or NULL.
anydsl_status_t stream_create(struct device *device, void *wrapped, int32_t *id);
anydsl_status_t stream_destroy(int32_t id);

/// Carries out `COMMAND_CLOSE`, as the last act of the stream's thread.
void stream_close(struct stream *stream, const struct command *command);

// ---- Submitting (stream.c) ----------------------------------------------------------------------

/// Locks the stream if it is still `id`.
anydsl_status_t stream_lock(struct stream *stream, int32_t id);

static inline size_t command_size(size_t extra)
{
    return align_up(sizeof(struct command) + extra, ARENA_ALIGNMENT);
}

static inline uint32_t command_load(size_t extra)
{
    return 1 + (uint32_t)(extra / KIB);
}

static inline void stream_number(struct stream *stream, struct command *command,
                                 enum command_kind kind, uint64_t ticket)
{
    command->ticket = ticket;
    command->thread = stream->submitter;
    command->kind = kind;
    command->outlives_issue = false;
    stream->submitted = ticket;
}

anydsl_status_t stream_begin_slowly(struct stream *stream, int32_t id, enum command_kind kind,
                                    size_t extra, struct command **command);

/// Waits for room, locks the stream, and starts a command that is followed by `extra` bytes. From
/// here on, memory that is released waits for this command. Commit or abandon it to unlock.
__attribute__((always_inline)) static inline anydsl_status_t
stream_begin(struct stream *stream, int32_t id, enum command_kind kind, size_t extra,
             struct command **command)
{
    work_lock(&stream->lock);
    const uint64_t ticket = stream->submitted + 1;
    const bool is_usual = stream->id == id && stream->window_load < WINDOW_LOAD &&
                          stream->submitter == known_thread_id && !stream->device->lost;
    *command = is_usual ? arena_take(&stream->arena, command_size(extra), ticket) : NULL;
    if (!*command) {
        work_unlock(&stream->lock);
        struct command *started = NULL;
        anydsl_status_t status = stream_begin_slowly(stream, id, kind, extra, &started);
        *command = started;
        return status;
    }
    stream->window_load += command_load(extra);
    atomic_store_explicit(&stream->memory_epoch, memory_epoch, memory_order_relaxed);
    stream_number(stream, *command, kind, ticket);
    return ANYDSL_OK;
}

anydsl_status_t stream_commit(struct stream *stream, struct command *command);
void stream_abandon(struct stream *stream, struct command *command);

/// Queues `COMMAND_CLOSE`. Needs the lock, and never waits for room.
anydsl_status_t stream_submit_close(struct stream *stream);

/// Queues a mark for the caller to release. Needs the lock, and never waits for room.
anydsl_status_t stream_mark_locked(struct stream *stream, struct mark **mark);

anydsl_status_t stream_mark(struct stream *stream, int32_t id, struct mark **mark);
anydsl_status_t stream_enqueue_wait(struct stream *stream, int32_t id, struct mark *mark);
anydsl_status_t stream_enqueue_callback(struct stream *stream, int32_t id, void (*function)(void *),
                                        void *user);

// ---- The backlog (backlog.c) --------------------------------------------------------------------

/// Counts the commands that streams' own work has put into any backlog.
extern _Atomic uint64_t backlog_follow_ups;

/// Starts the stream's thread, unless it has one. Needs the lock.
anydsl_status_t backlog_start(struct stream *stream);

/// In a forked child, spoils the outputs of the commands that were unfinished.
void backlog_spoil(const struct stream *stream, struct failure *failure);

/// Passes a command to the stream's thread, which this starts if need be. Needs the lock.
anydsl_status_t backlog_push(struct stream *stream, struct command *command);

/// Needs the lock.
static inline bool backlog_is_empty(const struct stream *stream)
{
    return stream->left_backlog >= stream->last_backlogged;
}

/// `stream_commit` for a launch, which goes straight to the driver if nothing is special.
__attribute__((always_inline)) static inline anydsl_status_t
stream_commit_launch(struct stream *stream, struct command *command)
{
    if (!stream->queue || !backlog_is_empty(stream) || stream->failure || stream->observed ||
        stream->lends_memory || spoiled_count > 0)
        return stream_commit(stream, command);
    stream->progress.current = command->ticket;
    anydsl_status_t status = stream->device->platform->launch(stream->queue, &command->launch);
    if (!command->outlives_issue)
        arena_undo(&stream->arena, command);
    if (status != ANYDSL_OK) {
        work_unlock(&stream->lock);
        return device_result(stream->device, status);
    }
    stream->last_work = command->ticket;
    work_unlock(&stream->lock);
    return ANYDSL_OK;
}

// ---- Progress and failure (progress.c) ----------------------------------------------------------

/// Whether it skips work, or some thread has yet to be told that it did.
static inline bool stream_has_failure(const struct stream *stream)
{
    return stream->failure || stream->unreported > 0;
}

/// Whether waiting for the stream would neither take time nor report anything.
static inline bool stream_is_idle(const struct stream *stream)
{
    return stream->progress.passed >= stream->submitted && !stream_has_failure(stream) &&
           !stream->exposed;
}

/// Notes that all commands up to `ticket` are done.
void stream_advance(struct stream *stream, uint64_t ticket);

/// Waits for the driver's queue, which has been given all commands up to `ticket`.
anydsl_status_t stream_finish_queue(struct stream *stream, uint64_t ticket);

/// Helps `progress.passed` to reach `ticket` with nobody waiting for it. Never blocks.
void stream_nudge(struct stream *stream, uint64_t ticket);

/// Notes that the command failed or was skipped. Takes over `failure`, which becomes the stream's
/// unless that has one. This and `stream_failure_at` are for whoever runs the stream's commands.
void stream_fail(struct stream *stream, const struct command *command, struct failure *failure);

/// The failure that the command with `ticket` comes under, or NULL.
static inline struct failure *stream_failure_at(struct stream *stream, uint64_t ticket)
{
    struct failure *failure = stream->failure;
    if (failure) {
        uint64_t forgiven = stream->forgiven;
        if (forgiven >= stream->failure_ticket && ticket > forgiven) {
            stream->failure = NULL;
            failure_release(failure);
            return NULL;
        }
    }
    return failure;
}

/// Fails if this thread would wait for itself by waiting for the mark.
anydsl_status_t stream_check_may_wait(const struct mark *mark);

/// Reports a failure of the work before a done mark. The stream works again if that is all its
/// work.
anydsl_status_t stream_report(const struct mark *mark, enum wait_kind kind);

/// Waits for the work of `id`, also if that was destroyed meanwhile.
anydsl_status_t stream_wait(struct stream *stream, int32_t id, enum wait_kind kind);

static inline anydsl_status_t stream_synchronize(struct stream *stream, int32_t id)
{
    return stream_wait(stream, id, WAIT_FOR_STREAM);
}

/// Waits for a destroyed stream, whose `COMMAND_CLOSE` has `ticket`.
void stream_wait_closed(struct stream *stream, uint64_t ticket, uint64_t deadline_ns);

/// The same without a deadline. Fails if that would deadlock.
anydsl_status_t stream_await_closed(struct stream *stream, uint64_t ticket);

/// Waits for all the device's streams, destroyed ones too, and reports the first failure.
anydsl_status_t stream_synchronize_all(struct device *device);

/// Gives out the driver's objects once the driver has all the stream's work.
anydsl_status_t stream_expose(struct stream *stream, int32_t id, anydsl_native_t *native);
