#include "os/thread.h"

#include "os/fork.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

// The system reuses its ids, so ours have a serial number in their upper half.
enum { SYSTEM_ID_BITS = 32 };
#define NO_ID_YET UINT64_MAX

_Thread_local uint64_t known_thread_id = NO_ID_YET;
static _Atomic uint64_t last_serial;
// In a forked child: the only thread of the parent that lives on, and the parent's last serial.
static uint64_t forking_thread, last_serial_at_fork;

static void note_fork(void)
{
    forking_thread = known_thread_id;
    last_serial_at_fork = last_serial;
}

uint64_t thread_id(void)
{
    static struct fork_hook hook = {.in_child = note_fork};
    if (known_thread_id == NO_ID_YET) {
        fork_hook_install(&hook);
        known_thread_id = ++last_serial << SYSTEM_ID_BITS | thread_system_id();
    }
    return known_thread_id;
}

bool thread_is_alive(uint64_t id)
{
    if (id >> SYSTEM_ID_BITS <= last_serial_at_fork)
        return id == forking_thread;
    return kill((pid_t)(uint32_t)id, 0) == 0 || errno != ESRCH;
}

#ifdef __GLIBC__
static int create_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    return pthread_create(thread, NULL, run, argument);
}
#else
/// musl's default is 128 KiB, on which a kernel would crash that runs on the main thread.
static int create_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    enum { USUAL_STACK_BYTES = 8 << 20 };
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_STACK, &limit);
    const size_t wanted = limit.rlim_cur == RLIM_INFINITY ? USUAL_STACK_BYTES : limit.rlim_cur;
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    if (size < wanted)
        pthread_attr_setstacksize(&attributes, wanted);
    const int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}
#endif

int os_thread_start(const char *name, void *(*run)(void *), void *argument)
{
    // Blocking a signal that the thread itself raises would bypass the program's handler.
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked;
    sigset_t original;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof synchronous / sizeof *synchronous; i++)
        sigdelset(&blocked, synchronous[i]);

    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &blocked, &original);
    int error = create_thread(&thread, run, argument);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    if (error != 0)
        return error;
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return 0;
}

uint32_t thread_system_id(void)
{
    return (uint32_t)gettid();
}

bool thread_is_main(void)
{
    return gettid() == getpid();
}

void thread_yield(void)
{
    sched_yield();
}

void thread_run_with_cleanup(void (*run)(void *), void (*clean_up)(void *), void *context)
{
    pthread_cleanup_push(clean_up, context);
    run(context);
    pthread_cleanup_pop(true);
}

int thread_key_set(struct thread_key *key, void (*destroy)(void *), void *value)
{
    if (key->native_plus_one == 0) {
        pthread_key_t made;
        const int error = pthread_key_create(&made, destroy);
        if (error != 0)
            return error;
        if (!atomic_compare_exchange_strong(&key->native_plus_one, &(uint64_t){0},
                                            (uint64_t)made + 1))
            pthread_key_delete(made);
    }
    return pthread_setspecific((pthread_key_t)(key->native_plus_one - 1), value);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names.
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

bool thread_at_exit(void (*run)(void *))
{
    return __cxa_thread_atexit_impl && __cxa_thread_atexit_impl(run, NULL, &__dso_handle) == 0;
}
