#include "platforms/simulators/common/sim.h"

#include "os/clock.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// One command in so many is held up. More would only make long tests slow.
enum { DELAY_ODDS = 16, LONGEST_DELAY_US = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool violations_expected;
static _Atomic(const char *) broken_rule;

void sim_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sim_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void)
{
    pthread_atfork(sim_lock, sim_unlock, sim_unlock);
}

void sim_sleep(pthread_cond_t *condition, uint64_t timeout_ns)
{
    if (timeout_ns == NO_DEADLINE) {
        pthread_cond_wait(condition, &lock);
        return;
    }
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t ns = (uint64_t)until.tv_nsec + timeout_ns % NS_PER_S;
    until.tv_sec += (time_t)(timeout_ns / NS_PER_S + ns / NS_PER_S);
    until.tv_nsec = (long)(ns % NS_PER_S);
    pthread_cond_timedwait(condition, &lock, &until);
}

static _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "simulated driver: %s\n", reason);
    abort();
}

void sim_start_thread(void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        give_up("cannot start a thread");
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

__attribute__((weak, visibility("default"))) void __lsan_ignore_object(const void *memory);

void *sim_allocate(size_t size)
{
    void *memory = calloc(1, size > 0 ? size : 1);
    if (!memory)
        give_up("out of memory");
    // What a simulator's thread holds at a fork would look lost in the child, which lacks the
    // thread.
    if (__lsan_ignore_object)
        __lsan_ignore_object(memory);
    return memory;
}

uint64_t sim_setting(const char *name, uint64_t fallback)
{
    const char *value = getenv(name);
    return value && *value ? strtoull(value, NULL, 0) : fallback;
}

enum sim_schedule sim_schedule(void)
{
    static bool known;
    static enum sim_schedule schedule = SIM_DELAYED;
    const char *name = known ? NULL : getenv("SIM_SCHEDULE");
    known = true;
    if (name && strcmp(name, "eager") == 0)
        schedule = SIM_EAGER;
    else if (name && strcmp(name, "lazy") == 0)
        schedule = SIM_LAZY;
    else if (name && strcmp(name, "delayed") != 0)
        give_up("SIM_SCHEDULE is none of eager, delayed and lazy");
    return schedule;
}

uint64_t sim_random(void)
{
    // Knuth's MMIX generator, whose upper half is the good one.
    static uint64_t state;
    if (state == 0)
        state = sim_setting("SIM_SEED", 1);
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return state >> 32;
}

void sim_delay(void)
{
    if (sim_schedule() != SIM_DELAYED || sim_random() % DELAY_ODDS != 0)
        return;
    struct timespec pause = {.tv_nsec = (long)(sim_random() % (LONGEST_DELAY_US * NS_PER_US))};
    sim_unlock();
    nanosleep(&pause, NULL);
    sim_lock();
}

void sim_violation(const char *rule, const char *format, ...)
{
    if (violations_expected) {
        const char *none = NULL;
        atomic_compare_exchange_strong(&broken_rule, &none, rule);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "simulated driver: rule '%s' is broken: ", rule);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void sim_expect_violations(void)
{
    violations_expected = true;
}

const char *sim_take_violation(void)
{
    const char *rule = atomic_exchange(&broken_rule, NULL);
    return rule ? rule : "";
}
