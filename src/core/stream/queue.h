// A driver's queue, and how far it has come. Each command of a stream gets the next ticket, and
// everything up to the ticket that has *passed* is done.
#pragma once

#include "core/device/device.h"

/// Part of a stream, and reused with it. Its tickets never start again.
struct queue { // NOLINT(clang-analyzer-optin.performance.Padding): it keeps threads apart.
    struct device *device;
    void *native;
    bool is_shared;               // Other libraries use it. Waits cover their work; exit does not.
    atomic_bool has_foreign_work; // The user has its handle, and may queue work without a ticket.
    atomic_bool wants_timing, is_timed;

    // Written under the stream's lock.
    _Alignas(CACHE_LINE) _Atomic uint64_t submitted; // The latest ticket.
    _Atomic uint64_t memory_epoch; // Its commands know of no allocation younger than this.
    atomic_uint pins;

    // Written by whoever runs the commands.
    _Alignas(CACHE_LINE) struct progress progress;
};

void queue_init(struct queue *queue, struct device *device, bool is_shared);

/// Opens a new queue, or borrows `wrapped`: the user's, or the platform's `default_queue`.
anydsl_status_t queue_open(struct queue *queue, void *wrapped);

/// All its work is done, and no thread has it pinned.
void queue_close(struct queue *queue);

/// Between these two, it stays open. Pinning needs the stream's lock.
void queue_pin(struct queue *queue);
void queue_unpin(struct queue *queue);
void queue_wait_unpinned(const struct queue *queue);

/// Notes that the user has the driver's objects, or is about to.
void queue_expose(struct queue *queue);

/// Asks that its marks have timestamps, from the next that is issued.
void queue_want_timing(struct queue *queue);

/// Sees to that, if it was asked for. For whoever runs the commands.
anydsl_status_t queue_start_timing(struct queue *queue);

static inline bool queue_is_timed(const struct queue *queue)
{
    return queue->is_timed;
}

/// Notes that all commands up to `ticket` are done.
void queue_advance(struct queue *queue, uint64_t ticket);

/// Waits for the driver, which has been given all commands up to `ticket`.
anydsl_status_t queue_finish(struct queue *queue, uint64_t ticket);

/// Waits for whatever the driver has, and learns nothing about tickets.
void queue_drain(struct queue *queue);

/// Counts all work as done, and passes one more ticket, which a release may be waiting for.
void queue_forget_work(struct queue *queue);

/// Whether the driver says that some library has work on a shared queue of `platform`.
bool queue_has_shared_work(const struct queue *queue, const struct platform *platform);

static inline bool queue_is_shared(const struct queue *queue)
{
    return queue->is_shared;
}

static inline bool queue_has_foreign_work(const struct queue *queue)
{
    return queue->has_foreign_work;
}

static inline uint64_t queue_submitted(const struct queue *queue)
{
    return queue->submitted;
}

static inline uint64_t queue_passed(const struct queue *queue)
{
    return queue->progress.passed;
}

static inline bool queue_is_idle(const struct queue *queue)
{
    return queue->progress.passed >= queue->submitted && !queue->has_foreign_work;
}

/// Gives out a ticket, or takes the latest back. Needs the stream's lock.
static inline void queue_set_submitted(struct queue *queue, uint64_t ticket)
{
    queue->submitted = ticket;
}

/// Comes before the ticket of a command that may use allocations up to `epoch`. Storing that ticket
/// publishes it, so a reader loads the ticket first.
static inline void queue_note_epoch(struct queue *queue, uint64_t epoch)
{
    atomic_store_explicit(&queue->memory_epoch, epoch, memory_order_relaxed);
}

/// The ticket after which the queue cannot touch an allocation from `epoch`; 0 if that is so now.
/// With `has_shared_work`, other libraries may be using it on shared queues.
static inline uint64_t queue_last_use(const struct queue *queue, uint64_t epoch,
                                      bool has_shared_work)
{
    const uint64_t ticket = queue->submitted;
    if (queue->has_foreign_work || (has_shared_work && queue->is_shared))
        return ticket + 1;
    return queue->progress.passed < ticket && queue->memory_epoch >= epoch ? ticket : 0;
}

// These three are for whoever runs the commands.

static inline void *queue_native(const struct queue *queue)
{
    return queue->native;
}

/// Tells the platform which command it is about to get.
static inline void queue_set_current(struct queue *queue, uint64_t ticket)
{
    queue->progress.current = ticket;
}

/// A cheaper `queue_advance`, to the command that has just run on a synchronous platform. Release
/// is enough, as nobody sleeps until this store: a waiter spins, and then queues a mark.
static inline void queue_pass_current(struct queue *queue)
{
    atomic_store_explicit(&queue->progress.passed, queue->progress.current, memory_order_release);
}
