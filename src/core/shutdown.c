#include "core/shutdown.h"

#include "core/mark.h"
#include "core/stream.h"
#include "core/trace.h"

#include <unistd.h>

// Long enough for a driver's thread to finish compiling, which crashes once the compiler's
// destructors have run, and short enough not to keep a program with an endless kernel alive.
#define GRACE_NS (3 * NS_PER_S)
// A build does end, but may take longer.
#define BUILD_GRACE_NS (10 * NS_PER_S)
#define LOOK_INTERVAL_NS NS_PER_MS
// Each registration costs a little memory, and drivers have made their statics after a few builds.
enum { MAX_REGISTRATIONS = 16 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names.
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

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
    return exiting_thread && exiting_thread != &thread_duty && clock_ns() < pause_until_ns;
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

static void at_exit(void)
{
    // This runs several times in one exit, and all of them share the grace.
    static uint64_t builds_deadline_ns;
    static uint64_t deadline_ns;
    static uint32_t generation;
    const bool is_first = deadline_ns == 0 || generation != fork_generation;
    generation = fork_generation;

    pause_until_ns = NO_DEADLINE;
    exiting_thread = &thread_duty;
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

static void at_main_thread_exit(void *unused)
{
    (void)unused;
    at_exit();
}

void shutdown_watch(void)
{
    fork_hook_install(&fork_hook);
    // Drivers register destructors from their own threads at any time, and the latest runs first.
    // Only the exiting thread's own destructors run before them all.
    static atomic_bool watching_main_thread;
    if (__cxa_thread_atexit_impl && gettid() == getpid() &&
        !atomic_exchange(&watching_main_thread, true))
        __cxa_thread_atexit_impl(at_main_thread_exit, NULL, &__dso_handle);

    static atomic_uint registrations;
    if (registrations < MAX_REGISTRATIONS && atexit(at_exit) == 0)
        registrations++;
}
