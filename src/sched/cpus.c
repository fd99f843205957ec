#include "sched/cpus.h"

#include "base/environment.h"
#include "base/numbers.h"
#include "sched/cgroup.h"

#include <sched.h>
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

uint32_t cpus_count(void)
{
    uint64_t count = environment_size("ANYDSL_NUM_THREADS", 0);
    if (count == 0) {
        struct affinity affinity;
        long allowed = read_affinity(&affinity) ? CPU_COUNT_S(sizeof affinity, affinity.sets)
                                                : sysconf(_SC_NPROCESSORS_ONLN);
        count = allowed > 1 ? min_u64((uint64_t)allowed, cgroup_cpu_quota("")) : 1;
    }
    return (uint32_t)min_u64(count, MAX_THREADS);
}

void cpus_widen_affinity(void)
{
    struct affinity affinity;
    if (read_affinity(&affinity))
        sched_setaffinity(0, sizeof affinity, affinity.sets);
}
