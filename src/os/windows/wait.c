#include "os/wait.h"

#include "os/clock.h"
#include "os/mutex.h"
#include "os/windows/win32.h"

enum { PAUSE_ROUNDS = 64 };
#define SPIN_LIMIT_NS (50 * NS_PER_US)

void futex_wait(atomic_uint *word, uint32_t expected, uint64_t deadline_ns)
{
    const uint64_t now_ns = deadline_ns == NO_DEADLINE ? 0 : clock_ns();
    if (now_ns < deadline_ns)
        WaitOnAddress((void *)word, &expected, sizeof expected, milliseconds(deadline_ns - now_ns));
}

void futex_wake(atomic_uint *word, int threads)
{
    if (threads == INT32_MAX)
        WakeByAddressAll((void *)word);
    else
        while (threads-- > 0)
            WakeByAddressSingle((void *)word);
}

void windows_lock(struct mutex *mutex)
{
    AcquireSRWLockExclusive((void *)mutex);
}

void windows_unlock(struct mutex *mutex)
{
    ReleaseSRWLockExclusive((void *)mutex);
}

void condition_wait(struct condition *condition, struct mutex *mutex)
{
    SleepConditionVariableSRW((void *)condition, (void *)mutex, INFINITE, 0);
}

void condition_wake_all(struct condition *condition)
{
    WakeAllConditionVariable((void *)condition);
}

bool spin_again(struct spin *spin)
{
    if (spin->rounds++ < PAUSE_ROUNDS) {
        cpu_relax();
        return true;
    }
    if (spin->start_ns == 0)
        spin->start_ns = clock_ns();
    SwitchToThread();
    return clock_ns() - spin->start_ns <= SPIN_LIMIT_NS;
}
