#include "core/life/shutdown.h"

#include "base/environment.h"
#include "core/device/exit_gate.h"
#include "core/stream/stream.h"
#include "core/timing/timer.h"
#include "core/trace/trace.h"
#include "os/thread.h"

// Long enough for a driver's thread to finish compiling, which crashes once the compiler's
// destructors have run, and short enough not to keep a program with an endless kernel alive.
#define GRACE_NS (3 * NS_PER_S)
// A build does end, but may take longer.
#define BUILD_GRACE_NS (10 * NS_PER_S)
// A callback may wait for something that the exiting thread will never do.
enum { DEFAULT_EXIT_TIMEOUT_S = 10 };

static atomic_bool loss_is_reported;

/// The state of the most active backlog. `*position` rises as any of them advances.
static enum backlog_state look_at_backlogs(uint64_t *position)
{
    enum backlog_state state = BACKLOG_DONE;
    *position = 0;
    for (struct stream *stream = stream_first(); stream; stream = stream_next(stream)) {
        const enum backlog_state own = backlog_exit_state(stream_backlog(stream), position);
        state = own > state ? own : state;
    }
    // Any thread but the main one may be one that a kernel waits for.
    const bool is_main = thread_is_main() && !served_stream();
    return state == BACKLOG_WORKING && !is_main ? BACKLOG_BLOCKED : state;
}

/// Waits for the backlogs as they are now. False if all that is left was blocked for `timeout_ns`.
static bool await_backlogs(uint64_t timeout_ns)
{
    for (struct stream *stream = stream_first(); stream; stream = stream_next(stream))
        backlog_begin_exit(stream_backlog(stream));
    uint64_t notice_ns = deadline_after(DEFAULT_EXIT_TIMEOUT_S * NS_PER_S);
    uint64_t deadline_ns = deadline_after(timeout_ns);
    for (uint64_t position = 0, last_position = 0;; last_position = position) {
        const enum backlog_state state = look_at_backlogs(&position);
        if (state == BACKLOG_DONE)
            return true;
        if (state == BACKLOG_WORKING || position != last_position)
            deadline_ns = deadline_after(timeout_ns);
        else if (clock_ns() >= deadline_ns)
            return false;
        if (state == BACKLOG_WORKING && clock_ns() >= notice_ns) {
            warn("the process exits once its queued work is done");
            notice_ns = NO_DEADLINE;
        }
        sleep_ns(NS_PER_MS);
    }
}

/// Other threads' later work is not waited for. What the work itself queues is, but only for a
/// while, since it may never stop doing so.
static void finish_host_work(void)
{
    static uint32_t gave_up_in; // A fork generation.
    if (gave_up_in == fork_generation)
        return;
    const uint64_t seconds = environment_number("ANYDSL_EXIT_TIMEOUT", DEFAULT_EXIT_TIMEOUT_S);
    const uint64_t timeout_ns = min_u64(seconds, UINT32_MAX) * NS_PER_S;
    uint64_t follow_ups = backlog_follow_ups;
    bool finished = await_backlogs(timeout_ns);
    const uint64_t deadline_ns = deadline_after(timeout_ns);
    while (finished && follow_ups != backlog_follow_ups) {
        follow_ups = backlog_follow_ups;
        finished = clock_ns() <= deadline_ns && await_backlogs(timeout_ns);
    }
    if (!finished) {
        gave_up_in = fork_generation;
        warn("exiting with queued work left, since it has stalled or keeps queueing "
             "more; ANYDSL_EXIT_TIMEOUT gives it longer");
    }
}

static void let_finish(struct stream *stream, uint64_t deadline_ns)
{
    if (stream_is_idle(stream) || stream == served_stream() || stream_device(stream)->inherited)
        return;
    while (!work_try_lock(stream_lock(stream))) {
        if (clock_ns() >= deadline_ns)
            return;
        thread_yield();
    }
    struct mark *mark = NULL;
    const uint64_t ticket = queue_submitted(stream_queue(stream));
    const bool is_closing = stream_id(stream) == STREAM_CLOSED;
    if (!is_closing)
        stream_mark_locked(stream, &mark);
    work_unlock(stream_lock(stream));
    if (is_closing)
        stream_wait_closed(stream, ticket, deadline_ns);
    if (mark)
        mark_wait(mark, deadline_ns);
    mark_release(mark);
}

static void at_exit(void)
{
    // First, since that work may have to build kernels.
    finish_host_work();

    // This runs several times in one exit, and all of them share the deadlines.
    static uint64_t builds_deadline_ns;
    static uint64_t deadline_ns;
    static uint32_t generation;
    const bool is_first = deadline_ns == 0 || generation != fork_generation;
    generation = fork_generation;

    if (is_first)
        builds_deadline_ns = deadline_after(BUILD_GRACE_NS);
    exit_gate_close(builds_deadline_ns);
    if (is_first)
        deadline_ns = deadline_after(GRACE_NS);
    for (struct stream *stream = stream_first(); stream; stream = stream_next(stream))
        if (stream_observer(stream) || !stream_device(stream)->platform->is_driverless)
            let_finish(stream, deadline_ns);
    exit_gate_reopen_at(deadline_after(GRACE_NS));
    trace_finish();
}

void shutdown_note_loss_reported(void)
{
    loss_is_reported = true;
}

/// The main thread may leave all calls to other threads.
__attribute__((constructor)) static void at_load(void)
{
    exit_set_handler(at_exit);
    exit_watch_thread();
}

/// Runs after the program's own handlers, which may queue work and collect failures.
static void at_very_end(void)
{
    if (!stream_first())
        return;
    finish_host_work();
    if (trace_state == TRACE_ON)
        timers_end_ranges();
    failures_print_unreported();
    for (size_t id = 0; id < COUNT_OF(open_devices) && !loss_is_reported; id++)
        if (open_devices[id] && device_check(open_devices[id]) != ANYDSL_OK)
            warn("queued work failed, and nothing waited for it: %s", error_message());
}

AT_VERY_END(at_very_end)
