// Marks: counted, one-shot points in a stream. Events, waits and back-pressure are built on them.
#pragma once

#include "base/wait.h"
#include "platforms/platform.h"

struct stream;

enum mark_state {
    MARK_QUEUED, // In the stream's backlog.
    MARK_ISSUED, // The driver has it.
    MARK_DONE,
};

struct mark {
    struct notice notice;
    struct stream *stream;
    uint64_t ticket;
    int32_t stream_id;   // The stream may serve another id later.
    uint32_t generation; // Of the process that queued it.
    bool pooled;
    atomic_uint references;
    _Atomic enum mark_state state;
    void *native;                      // Set before it leaves `MARK_QUEUED`; NULL on the host.
    _Atomic(struct failure *) failure; // Of the work before it.
    struct event_count changed;
    atomic_bool notice_requested, notice_expected;
    uint64_t host_ns, error_ns; // On the host, set before `MARK_DONE`. Else the timeline's.
    struct mark *next_free;
};

/// Grows the stream's pool by enough marks for its own use. False without memory.
bool mark_add_batch(struct stream *stream);

/// A queued mark from the stream's pool, or NULL. Needs the stream's lock. Pooled marks are never
/// freed, so a driver's late notice does no harm.
struct mark *mark_create(struct stream *stream, uint64_t ticket);

/// Wraps a driver's mark, to be polled but not waited for. Without memory, drops it and gives NULL.
struct mark *mark_adopt(struct stream *stream, void *native);

static inline struct mark *mark_retain(struct mark *mark)
{
    if (mark)
        atomic_fetch_add_explicit(&mark->references, 1, memory_order_relaxed);
    return mark;
}

/// Takes NULL.
void mark_release(struct mark *mark);

/// Hands a mark to the driver or, on the host, completes it. For whoever runs the stream's
/// commands. `failure` is that of the work before it, or NULL.
void mark_issue(struct mark *mark, struct failure *failure);

/// Whether some thread may have yet to be told of a failure on the mark's stream.
bool mark_may_have_unreported(const struct mark *mark);

/// The failure, in a forked child, of work that was unfinished at the fork.
#define fail_before_fork() fail(ANYDSL_CANCELLED, "work queued before fork runs in the parent only")

/// Whether the mark is done. Never blocks.
bool mark_poll(struct mark *mark);

/// Whether the mark was done before the deadline.
bool mark_wait(struct mark *mark, uint64_t deadline_ns);

/// Whether the mark leaves the backlog within a brief spin.
bool mark_is_soon_issued(const struct mark *mark);

/// Waits until the mark has left the backlog, after which it depends on the driver alone. Fails if
/// that would deadlock.
anydsl_status_t mark_wait_issued(struct mark *mark);

/// Waits until the mark is done. Fails if that would deadlock.
anydsl_status_t mark_await(struct mark *mark);
