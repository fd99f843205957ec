#include "os/cpus.h"

#include "os/posix/cgroup.h"

#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

// The kernel refuses a mask smaller than its own, which has at most 8192 bits.
struct affinity {
    cpu_set_t sets[8192 / CPU_SETSIZE];
};

/// The CPUs of this thread and of the main thread together.
static bool read_affinity(struct affinity *both)
{
    struct affinity process;
    if (sched_getaffinity(0, sizeof *both, both->sets) != 0)
        return false;
    if (sched_getaffinity(getpid(), sizeof process, process.sets) == 0)
        CPU_OR_S(sizeof *both, both->sets, both->sets, process.sets);
    return true;
}

uint32_t os_cpu_count(void)
{
    struct affinity affinity;
    const long allowed = read_affinity(&affinity) ? CPU_COUNT_S(sizeof affinity, affinity.sets)
                                                  : sysconf(_SC_NPROCESSORS_ONLN);
    if (allowed <= 1)
        return 1;
    const uint32_t quota = cgroup_quota("");
    return quota < (uint32_t)allowed ? quota : (uint32_t)allowed;
}

void os_cpu_widen_affinity(void)
{
    struct affinity affinity;
    if (read_affinity(&affinity))
        sched_setaffinity(0, sizeof affinity, affinity.sets);
}
