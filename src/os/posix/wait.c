#include "os/wait.h"

#include "os/clock.h"
#include "os/mutex.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

// From <linux/futex.h>, which a toolchain for musl may lack.
enum { FUTEX_WAKE_PRIVATE = 129, FUTEX_WAIT_BITSET_PRIVATE = 137, FUTEX_BITSET_MATCH_ANY = -1 };

// About a microsecond of pauses covers a hand-off between two running threads. After that the
// other thread may be waiting for this very CPU, so each round yields it.
enum { PAUSE_ROUNDS = 64 };
#define SPIN_LIMIT_NS (50 * NS_PER_US)

void futex_wait(atomic_uint *word, uint32_t expected, uint64_t deadline_ns)
{
    struct timespec deadline = {(time_t)(deadline_ns / NS_PER_S), (long)(deadline_ns % NS_PER_S)};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
            deadline_ns == NO_DEADLINE ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(atomic_uint *word, int threads)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

void condition_wait(struct condition *condition, struct mutex *mutex)
{
    pthread_cond_wait(&condition->native, &mutex->native);
}

void condition_wake_all(struct condition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

bool spin_again(struct spin *spin)
{
    if (spin->rounds < PAUSE_ROUNDS) {
        spin->rounds++;
        cpu_relax();
        return true;
    }
    uint64_t now = clock_ns();
    if (spin->start_ns == 0)
        spin->start_ns = now;
    if (now - spin->start_ns > SPIN_LIMIT_NS)
        return false;
    sched_yield();
    return true;
}
