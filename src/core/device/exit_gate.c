#include "core/device/exit_gate.h"

#include "os/clock.h"
#include "os/fork.h"
#include "os/thread.h"
#include "platforms/platform.h"

// Each registration costs a little memory, and drivers have made their statics after a few builds.
enum { MAX_REGISTRATIONS = 16 };

static void (*exit_handler)(void);
static atomic_bool is_watching;
static atomic_uint registrations;

static atomic_uint threads_inside;
static _Atomic uint64_t closing_thread;
static _Atomic uint64_t closed_until_ns;

static void reset_in_child(void)
{
    threads_inside = 0;
    closing_thread = NO_THREAD;
}

static struct fork_hook fork_hook = {.in_child = reset_in_child};

void exit_set_handler(void (*handler)(void))
{
    exit_handler = handler;
}

static void run_handler(void)
{
    if (is_watching)
        exit_handler();
}

static void at_main_thread_exit(void *unused)
{
    (void)unused;
    run_handler();
}

void exit_watch_thread(void)
{
    // Programs and drivers register destructors at any time, and the latest runs first. Only the
    // exiting thread's own destructors run before them all.
    static _Thread_local bool is_watched;
    // A fork generation, since a fork makes any thread the main one.
    static _Thread_local uint32_t seen_in = UINT32_MAX;
    if (is_watched || seen_in == fork_generation)
        return;
    seen_in = fork_generation;
    is_watched = thread_is_main() && thread_at_exit(at_main_thread_exit);
}

void exit_watch(void)
{
    fork_hook_install(&fork_hook);
    is_watching = true;
    exit_watch_thread();
    if (registrations < MAX_REGISTRATIONS && atexit(run_handler) == 0)
        registrations++;
}

static bool is_closed(void)
{
    return closing_thread != NO_THREAD && closing_thread != known_thread_id &&
           clock_ns() < closed_until_ns;
}

void exit_gate_pause(void)
{
    while (is_closed())
        sleep_ns(NS_PER_MS);
}

void exit_gate_enter(const struct platform *platform)
{
    if (platform->is_driverless)
        return;
    fork_hook_install(&fork_hook);
    for (threads_inside++; is_closed(); threads_inside++)
        exit_gate_leave(platform);
}

void exit_gate_leave(const struct platform *platform)
{
    if (platform->is_driverless)
        return;
    threads_inside--;
    // A driver may compile again at the launch that follows.
    exit_gate_pause();
}

void exit_gate_close(uint64_t deadline_ns)
{
    closed_until_ns = NO_DEADLINE;
    closing_thread = thread_id();
    while (threads_inside > 0 && clock_ns() < deadline_ns)
        sleep_ns(NS_PER_MS);
}

void exit_gate_reopen_at(uint64_t time_ns)
{
    closed_until_ns = time_ns;
}
