// Marks: one-shot fences in a stream. Events, waits and back-pressure are built on them.
// A mark is first in the stream's backlog, then issued to the driver, and then done.
#pragma once

#include "core/stream/queue.h"
#include "sched/waiter.h"

/// Reference-counted.
struct mark;
struct stream;

/// A time on the host's clock, and by how much it may be off.
struct host_time {
    uint64_t ns, error_ns;
};

/// The marks of one stream. They are never freed, so a driver's late notice does no harm.
struct mark_pool {
    struct stream *stream;
    struct device *device;
    struct queue *queue;
    struct waiter *waiter;
    _Atomic(struct mark *) free;
};

/// Allocates enough marks for the stream's own use, so that no launch has to.
void mark_pool_init(struct mark_pool *pool, struct stream *stream, struct device *device,
                    struct queue *queue, struct waiter *waiter);

/// A mark for the command with `ticket`, or NULL without memory. Needs the stream's lock.
struct mark *mark_create(struct mark_pool *pool, int32_t stream_id, uint64_t ticket);

/// Wraps a driver's mark, to be polled but not waited for. Without memory, drops it and gives NULL.
struct mark *mark_adopt(struct mark_pool *pool, void *native);

/// Both take NULL.
struct mark *mark_retain(struct mark *mark);
void mark_release(struct mark *mark);

struct stream *mark_stream(const struct mark *mark);
struct device *mark_device(const struct mark *mark);
uint64_t mark_ticket(const struct mark *mark);

/// The id that its stream had. The stream may have been reused since.
int32_t mark_stream_id(const struct mark *mark);

/// The failure of the work before it, or NULL. It belongs to the mark.
struct failure *mark_failure(const struct mark *mark);

enum mark_state { MARK_IN_BACKLOG, MARK_ISSUED, MARK_DONE };

/// As far as is known without asking the driver.
enum mark_state mark_state(const struct mark *mark);

/// Makes a new mark stand for one that the driver has already, and takes that over.
void mark_set_issued(struct mark *mark, void *native);

// These two are for whoever runs a stream's commands.

/// Hands a mark to the driver. `failure` is that of the work before it, or NULL.
void mark_issue(struct mark *mark, struct failure *failure);

/// Has the driver order the later work of `queue` after an issued mark of the same device.
anydsl_status_t mark_order_before(const struct mark *mark, const struct queue *queue);

/// The failure, in a forked child, of work that was unfinished at the fork.
#define fail_before_fork() fail(ANYDSL_CANCELLED, "work queued before fork runs in the parent only")

/// Whether the mark is done. Never blocks.
bool mark_poll(struct mark *mark);

/// Whether the mark was done before the deadline.
bool mark_wait(struct mark *mark, uint64_t deadline_ns);

/// Whether the mark leaves the backlog within a brief spin.
bool mark_is_soon_issued(const struct mark *mark);

/// What has to go on for the mark to leave the backlog.
struct waiter *mark_waiter(const struct mark *mark);

/// Waits until the mark has left the backlog, after which it depends on the driver alone. Fails if
/// that would deadlock.
anydsl_status_t mark_wait_issued(struct mark *mark);

// The rest is for done marks that have a timestamp, and no failure.

/// The time between two marks of one device, by its own clock. Negative if `end` came first.
anydsl_status_t mark_elapsed(const struct mark *start, const struct mark *end, int64_t *ns);

/// When it completed. Zero until the device's clock map has said so, if there is one; that map's
/// lock guards both calls.
struct host_time mark_host_time(const struct mark *mark);
void mark_set_host_time(struct mark *mark, struct host_time time);
