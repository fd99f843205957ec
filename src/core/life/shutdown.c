#include "core/life/shutdown.h"

#include "base/environment.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"
#include "core/trace/trace.h"

#include <unistd.h>

// Long enough for a driver's thread to finish compiling, which crashes once the compiler's
// destructors have run, and short enough not to keep a program with an endless kernel alive.
#define GRACE_NS (3 * NS_PER_S)
// A build does end, but may take longer.
#define BUILD_GRACE_NS (10 * NS_PER_S)
// A callback may wait for something that the exiting thread will never do.
enum { DEFAULT_EXIT_TIMEOUT_S = 10 };
#define LOOK_INTERVAL_NS NS_PER_MS
// Each registration costs a little memory, and drivers have made their statics after a few builds.
enum { MAX_REGISTRATIONS = 16 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names.
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static atomic_bool loss_is_reported;
static atomic_uint registrations;
static atomic_uint builders;
static _Atomic(const void *) exiting_thread;
// A pause must end, since a handler may be waiting for the thread.
static _Atomic uint64_t pause_until_ns;

static void sleep_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = LOOK_INTERVAL_NS}, NULL);
}

static bool must_pause(void)
{
    return exiting_thread && exiting_thread != &thread_waiter && clock_ns() < pause_until_ns;
}

void shutdown_pause(void)
{
    while (must_pause())
        sleep_briefly();
}

static void forget_builders(void)
{
    builders = 0;
    exiting_thread = NULL;
}

static struct fork_hook fork_hook = {.in_child = forget_builders};

void shutdown_enter_build(const struct platform *platform)
{
    if (platform == platform_get(ANYDSL_HOST))
        return;
    fork_hook_install(&fork_hook);
    for (builders++; must_pause(); builders++)
        shutdown_leave_build(platform);
}

void shutdown_leave_build(const struct platform *platform)
{
    if (platform == platform_get(ANYDSL_HOST))
        return;
    builders--;
    // A driver may compile again at the launch that follows.
    shutdown_pause();
}

static void let_finish(struct stream *stream, uint64_t deadline_ns)
{
    if (stream_is_idle(stream) || stream == served_stream() || stream->device->inherited)
        return;
    while (!work_try_lock(&stream->lock))
        if (clock_ns() >= deadline_ns || sched_yield() != 0)
            return;
    struct mark *mark = NULL;
    const uint64_t ticket = stream->submitted;
    const bool closing = stream->id == STREAM_CLOSED;
    if (!closing)
        stream_mark_locked(stream, &mark);
    work_unlock(&stream->lock);
    if (closing)
        stream_wait_closed(stream, ticket, deadline_ns);
    if (mark)
        mark_wait(mark, deadline_ns);
    mark_release(mark);
}

enum backlogs { BACKLOGS_DONE, BACKLOGS_BLOCKED, BACKLOGS_WORKING };

/// How the backlogs stand that `exit` waits for. `*position` rises as they advance.
static enum backlogs look_at_backlogs(uint64_t *position)
{
    // Any other thread may be one that a kernel waits for.
    const bool is_main = gettid() == getpid() && !served_stream();
    enum backlogs state = BACKLOGS_DONE;
    *position = 0;
    for (const struct stream *stream = all_streams; stream; stream = stream->next) {
        const uint64_t ticket = stream->left_backlog;
        *position += min_u64(ticket, stream->exit_ticket);
        if (ticket < stream->exit_ticket && state != BACKLOGS_WORKING)
            state = stream->is_blocked || !is_main ? BACKLOGS_BLOCKED : BACKLOGS_WORKING;
    }
    return state;
}

/// Waits for the backlogs as they are now. False if all that is left was blocked for `timeout_ns`.
static bool await_backlogs(uint64_t timeout_ns)
{
    for (struct stream *stream = all_streams; stream; stream = stream->next)
        stream->exit_ticket = stream == served_stream() ? 0 : stream->last_backlogged;
    uint64_t notice_ns = deadline_after(DEFAULT_EXIT_TIMEOUT_S * NS_PER_S);
    uint64_t deadline_ns = deadline_after(timeout_ns);
    for (uint64_t position = 0, last_position = 0;; last_position = position) {
        const enum backlogs state = look_at_backlogs(&position);
        if (state == BACKLOGS_DONE)
            return true;
        if (state == BACKLOGS_WORKING || position != last_position)
            deadline_ns = deadline_after(timeout_ns);
        else if (clock_ns() >= deadline_ns)
            return false;
        if (state == BACKLOGS_WORKING && clock_ns() >= notice_ns) {
            warn("the process exits once its queued work is done");
            notice_ns = NO_DEADLINE;
        }
        sleep_briefly();
    }
}

/// Other threads' later work is not waited for. What the work itself queues is, but it may never
/// stop doing so.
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

static void at_exit(void)
{
    // First, since that work may have to build kernels.
    finish_host_work();

    // This runs several times in one exit, and all of them share the grace.
    static uint64_t builds_deadline_ns;
    static uint64_t deadline_ns;
    static uint32_t generation;
    const bool is_first = deadline_ns == 0 || generation != fork_generation;
    generation = fork_generation;

    pause_until_ns = NO_DEADLINE;
    exiting_thread = &thread_waiter;
    if (is_first)
        builds_deadline_ns = deadline_after(BUILD_GRACE_NS);
    while (builders > 0 && clock_ns() < builds_deadline_ns)
        sleep_briefly();

    if (is_first)
        deadline_ns = deadline_after(GRACE_NS);
    for (struct stream *stream = all_streams; stream; stream = stream->next)
        if (stream->observed || !device_is_host(stream->device))
            let_finish(stream, deadline_ns);
    pause_until_ns = deadline_after(GRACE_NS);
    if (trace_state == TRACE_ON) {
        span_collect_all();
        trace_finish();
    }
}

void shutdown_note_loss_reported(void)
{
    loss_is_reported = true;
}

/// Runs after the program's own handlers, which may queue work and collect failures.
__attribute__((destructor)) static void at_very_end(void)
{
    if (!all_streams)
        return;
    finish_host_work();
    unreported_print();
    for (const struct stream *stream = all_streams; stream && !loss_is_reported;
         stream = stream->next) {
        const struct device *device = stream->device;
        if (stream == device->default_stream && !device->inherited &&
            device_check(device) != ANYDSL_OK)
            warn("queued work failed, and nothing waited for it: %s", error_message());
    }
}

static void at_main_thread_exit(void *unused)
{
    (void)unused;
    if (registrations > 0 || all_streams)
        at_exit();
}

void shutdown_watch_thread(void)
{
    // Programs and drivers register destructors at any time, and the latest runs first. Only the
    // exiting thread's own destructors run before them all.
    static _Thread_local bool is_watched;
    // A fork generation, since a fork makes any thread the main one.
    static _Thread_local uint32_t seen_in = UINT32_MAX;
    if (is_watched || seen_in == fork_generation)
        return;
    seen_in = fork_generation;
    is_watched = __cxa_thread_atexit_impl && gettid() == getpid();
    if (is_watched)
        __cxa_thread_atexit_impl(at_main_thread_exit, NULL, &__dso_handle);
}

/// The main thread may leave all calls to other threads.
__attribute__((constructor)) static void watch_loading_thread(void)
{
    shutdown_watch_thread();
}

void shutdown_watch(void)
{
    fork_hook_install(&fork_hook);
    shutdown_watch_thread();
    if (registrations < MAX_REGISTRATIONS && atexit(at_exit) == 0)
        registrations++;
}
