#include "core/stream/mark.h"

#include "os/clock.h"
#include "os/fork.h"
#include "os/thread.h"

enum { MARKS_PER_BATCH = 32 }; // Enough for a stream's back-pressure and synchronization.

// Drivers may skip the notice of a failed mark, and none promises how soon a notice comes. So a
// thread that expects one also polls: after a quarter of the time that it has waited, or this long.
#define NOTICE_TIMEOUT_NS (50 * NS_PER_MS)
enum { PAUSES_PER_WAIT = 4 };
// Without notices, it polls without pause at first, when a sleep would add much to the wait.
#define BUSY_POLL_NS NS_PER_MS
#define POLL_INTERVAL_NS (50 * NS_PER_US)

struct mark {
    struct notice notice;
    struct mark_pool *pool;
    uint64_t ticket;
    int32_t stream_id;
    uint32_t generation; // Of the process that queued it.
    bool is_adopted;     // Such a mark is freed.
    atomic_uint references;
    _Atomic enum mark_state state;
    void *native; // Set before it leaves the backlog. NULL if the driver refused it.
    _Atomic(struct failure *) failure;
    struct event_count changed;
    atomic_bool notice_requested, notice_expected;
    struct host_time host_time;
    struct mark *next_free;
};

static void deliver_notice(struct notice *notice)
{
    struct mark *mark = (struct mark *)notice;
    mark->notice_expected = false;
    event_count_notify(&mark->changed);
}

static void recycle(struct mark *mark)
{
    struct mark *first = atomic_load_explicit(&mark->pool->free, memory_order_relaxed);
    do
        mark->next_free = first;
    while (!atomic_compare_exchange_weak(&mark->pool->free, &first, mark));
}

static bool add_batch(struct mark_pool *pool)
{
    struct mark *batch = calloc(MARKS_PER_BATCH, sizeof *batch);
    for (size_t i = 0; batch && i < MARKS_PER_BATCH; i++) {
        batch[i].notice.deliver = deliver_notice;
        batch[i].pool = pool;
        recycle(&batch[i]);
    }
    return batch != NULL;
}

void mark_pool_init(struct mark_pool *pool, struct stream *stream, struct device *device,
                    struct queue *queue, struct waiter *waiter)
{
    *pool = (struct mark_pool){stream, device, queue, waiter, NULL};
    // If this fails, the first mark tries again.
    add_batch(pool);
}

struct mark *mark_create(struct mark_pool *pool, int32_t stream_id, uint64_t ticket)
{
    if (!pool->free && !add_batch(pool))
        return NULL;
    // Only the holder of the stream's lock takes marks, so the first cannot leave and come back.
    struct mark *mark = pool->free;
    while (!atomic_compare_exchange_weak(&pool->free, &mark, mark->next_free))
        continue;

    mark->ticket = ticket;
    mark->stream_id = stream_id;
    mark->generation = fork_generation;
    mark->native = NULL;
    mark->host_time = (struct host_time){0};
    // Other threads get the mark through a lock or a backlog, which publishes these.
    atomic_store_explicit(&mark->references, 1, memory_order_relaxed);
    atomic_store_explicit(&mark->state, MARK_IN_BACKLOG, memory_order_relaxed);
    atomic_store_explicit(&mark->failure, NULL, memory_order_relaxed);
    atomic_store_explicit(&mark->notice_requested, false, memory_order_relaxed);
    atomic_store_explicit(&mark->notice_expected, false, memory_order_relaxed);
    return mark;
}

struct mark *mark_adopt(struct mark_pool *pool, void *native)
{
    struct mark *mark = malloc(sizeof *mark);
    if (mark)
        *mark = (struct mark){.pool = pool,
                              .generation = fork_generation,
                              .is_adopted = true,
                              .references = 1,
                              .state = MARK_ISSUED,
                              .native = native};
    else
        pool->device->platform->mark_drop(pool->device->native, native);
    return mark;
}

struct mark *mark_retain(struct mark *mark)
{
    if (mark)
        atomic_fetch_add_explicit(&mark->references, 1, memory_order_relaxed);
    return mark;
}

void mark_release(struct mark *mark)
{
    if (!mark || atomic_fetch_sub(&mark->references, 1) != 1)
        return;
    const struct device *device = mark->pool->device;
    if (mark->native && !device->inherited)
        device->platform->mark_drop(device->native, mark->native);
    failure_release(mark->failure);
    if (mark->is_adopted)
        free(mark);
    else
        recycle(mark);
}

struct stream *mark_stream(const struct mark *mark)
{
    return mark->pool->stream;
}

struct device *mark_device(const struct mark *mark)
{
    return mark->pool->device;
}

struct waiter *mark_waiter(const struct mark *mark)
{
    return mark->pool->waiter;
}

uint64_t mark_ticket(const struct mark *mark)
{
    return mark->ticket;
}

int32_t mark_stream_id(const struct mark *mark)
{
    return mark->stream_id;
}

struct failure *mark_failure(const struct mark *mark)
{
    return mark->failure;
}

enum mark_state mark_state(const struct mark *mark)
{
    return mark->state;
}

/// Takes over `failure`, unless the mark has one.
static void attach_failure(struct mark *mark, struct failure *failure)
{
    struct failure *none = NULL;
    if (failure && !atomic_compare_exchange_strong(&mark->failure, &none, failure))
        failure_release(failure);
}

static void set_state(struct mark *mark, enum mark_state state)
{
    mark->state = state;
    event_count_notify(&mark->changed);
}

void mark_set_issued(struct mark *mark, void *native)
{
    mark->native = native;
    mark->state = MARK_ISSUED;
}

void mark_issue(struct mark *mark, struct failure *failure)
{
    struct queue *queue = mark->pool->queue;
    struct device *device = mark->pool->device;
    const struct platform *platform = device->platform;
    attach_failure(mark, failure_retain(failure));
    anydsl_status_t status = device_check(device);
    if (status == ANYDSL_OK)
        status = queue_start_timing(queue);
    if (status == ANYDSL_OK)
        status = device_result(device, platform->mark(queue_native(queue), &mark->native));
    if (status == ANYDSL_OK && !platform->is_synchronous) {
        set_state(mark, MARK_ISSUED);
        return;
    }
    if (status != ANYDSL_OK) {
        mark->native = NULL;
        attach_failure(mark, failure_capture(status));
    }
    // A done mark vouches for all earlier work, with or without the driver's help.
    queue_finish(queue, mark->ticket);
    set_state(mark, MARK_DONE);
}

anydsl_status_t mark_order_before(const struct mark *mark, const struct queue *queue)
{
    if (queue == mark->pool->queue)
        return ANYDSL_OK;
    return mark->pool->device->platform->queue_wait(queue_native(queue), mark->native);
}

bool mark_poll(struct mark *mark)
{
    enum mark_state state = mark->state;
    if (state == MARK_DONE)
        return true;
    struct device *device = mark->pool->device;
    if (mark->generation != fork_generation) {
        attach_failure(mark, failure_capture(fail_before_fork()));
    } else if (state == MARK_IN_BACKLOG) {
        return false;
    } else {
        bool done = false;
        if (device->platform->mark_poll(device->native, mark->native, &done) != ANYDSL_OK) {
            device_lose(device);
            done = false;
        }
        if (!done && !device->lost)
            return false;
        if (!done)
            attach_failure(mark, failure_retain(device->lost));
        queue_advance(mark->pool->queue, mark->ticket);
    }
    set_state(mark, MARK_DONE);
    return true;
}

static void request_notice(struct mark *mark)
{
    const struct device *device = mark->pool->device;
    if (!device->platform->mark_notify || atomic_exchange(&mark->notice_requested, true))
        return;
    mark->notice_expected = true;
    if (!device->platform->mark_notify(device->native, mark->native, &mark->notice))
        deliver_notice(&mark->notice);
}

bool mark_is_soon_issued(const struct mark *mark)
{
    struct spin spin = {0};
    while (mark->state == MARK_IN_BACKLOG)
        if (!spin_again(&spin))
            return false;
    return true;
}

/// Whether the mark left the backlog before the deadline.
static bool sleep_until_issued(struct mark *mark, uint64_t deadline_ns)
{
    while (mark->state == MARK_IN_BACKLOG) {
        uint32_t token = event_count_prepare(&mark->changed);
        if (mark->state != MARK_IN_BACKLOG)
            break;
        if (clock_ns() >= deadline_ns)
            return false;
        event_count_wait(&mark->changed, token, deadline_ns);
    }
    return true;
}

static bool is_issued(const struct wait *wait)
{
    const struct mark *mark = wait->object;
    return mark->state != MARK_IN_BACKLOG;
}

anydsl_status_t mark_wait_issued(struct mark *mark)
{
    // In a forked child, polling finds that it was cancelled.
    if (mark->generation != fork_generation || mark_is_soon_issued(mark))
        return ANYDSL_OK;
    struct wait wait = {.awaited = mark->pool->waiter, .is_over = is_issued, .object = mark};
    TRY(wait_begin(&wait));
    sleep_until_issued(mark, NO_DEADLINE);
    wait_end(&wait);
    return ANYDSL_OK;
}

bool mark_wait(struct mark *mark, uint64_t deadline_ns)
{
    if (mark_poll(mark))
        return true;
    if (!mark_is_soon_issued(mark) && !sleep_until_issued(mark, deadline_ns))
        return false;
    if (mark->state == MARK_DONE)
        return true;

    request_notice(mark);
    const uint64_t start_ns = clock_ns();
    for (uint64_t now = start_ns;; now = clock_ns()) {
        bool sleeps = mark->notice_expected || now - start_ns > BUSY_POLL_NS;
        uint32_t token = sleeps ? event_count_prepare(&mark->changed) : 0;
        uint64_t pause_ns = POLL_INTERVAL_NS;
        // A short timer costs more CPU time than all the rest of a brief wait.
        if (mark->notice_expected && mark->notice.is_prompt)
            pause_ns = NOTICE_TIMEOUT_NS;
        else if (mark->notice_expected)
            pause_ns = min_u64(pause_ns + (now - start_ns) / PAUSES_PER_WAIT, NOTICE_TIMEOUT_NS);
        if (mark_poll(mark))
            return true;
        if (now >= deadline_ns)
            return false;
        if (sleeps)
            event_count_wait(&mark->changed, token, min_u64(deadline_ns, now + pause_ns));
        else
            thread_yield();
    }
}

anydsl_status_t mark_elapsed(const struct mark *start, const struct mark *end, int64_t *ns)
{
    struct device *device = start->pool->device;
    *ns = 0;
    if (start == end)
        return ANYDSL_OK;
    return device_result(
        device, device->platform->mark_elapsed(device->native, start->native, end->native, ns));
}

struct host_time mark_host_time(const struct mark *mark)
{
    const struct platform *platform = mark->pool->device->platform;
    return platform->mark_time ? (struct host_time){.ns = platform->mark_time(mark->native)}
                               : mark->host_time;
}

void mark_set_host_time(struct mark *mark, struct host_time time)
{
    mark->host_time = time;
}
