#include "base/thread.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/numbers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

// An id is a serial number above the system's own id, which the system gives out again.
enum { SYSTEM_ID_BITS = 32 };
#define NO_ID_YET UINT64_MAX

_Thread_local uint64_t known_thread_id = NO_ID_YET;
static _Atomic uint64_t last_serial;
// In a forked child: the one thread that came along, and the last serial of the parent's.
static uint64_t forker, last_serial_at_fork;

static void note_fork(void)
{
    forker = known_thread_id;
    last_serial_at_fork = last_serial;
}

uint64_t thread_id(void)
{
    static struct fork_hook hook = {.in_child = note_fork};
    if (known_thread_id == NO_ID_YET) {
        fork_hook_install(&hook);
        known_thread_id = ++last_serial << SYSTEM_ID_BITS | (uint32_t)gettid();
    }
    return known_thread_id;
}

bool thread_is_alive(uint64_t id)
{
    if (id >> SYSTEM_ID_BITS <= last_serial_at_fork)
        return id == forker;
    return kill((pid_t)(uint32_t)id, 0) == 0 || errno != ESRCH;
}

anydsl_status_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    // Blocking a signal that the thread itself raises would bypass the program's handler.
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked;
    sigset_t original;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);

    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &blocked, &original);
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    if (error != 0)
        return fail(ANYDSL_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return ANYDSL_OK;
}
