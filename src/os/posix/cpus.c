#include "os/cpus.h"

#include "os/fork.h"
#include "os/library.h"
#include "os/posix/cgroup.h"
#include "os/process.h"

#include <sched.h>
#include <unistd.h>

// The kernel refuses a mask smaller than its own, which has at most 8192 bits.
struct affinity {
    cpu_set_t sets[8192 / CPU_SETSIZE];
};

enum { MAX_CPUS = sizeof(struct affinity) * 8, MAX_OPENMP_LIBRARIES = 4 };

// What the process had before OpenMP bound its main thread.
static struct leaf_lock unbound_lock;
static struct affinity unbound;
static _Atomic pid_t unbound_process; // A forked child looks anew.
static atomic_bool is_limited;

// Packages bring their own copies, with names like libgomp-a34b3233.so.1.
struct openmp_libraries {
    char paths[MAX_OPENMP_LIBRARIES][512];
    size_t count;
};

static void note_if_openmp(void *context, const void *path, size_t size)
{
    struct openmp_libraries *found = context;
    if ((strstr(path, "libgomp") || strstr(path, "libomp") || strstr(path, "libiomp")) &&
        found->count < MAX_OPENMP_LIBRARIES && size <= sizeof *found->paths)
        memcpy(found->paths[found->count++], path, size);
}

/// OpenMP made its places of the CPUs that the process had. Adds them to `all` if `main` is one of
/// them.
static bool add_places(void *library, const struct affinity *main_cpus, struct affinity *all)
{
    int (*count_places)(void) = os_library_symbol(library, "omp_get_num_places");
    int (*count_cpus)(int) = os_library_symbol(library, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = os_library_symbol(library, "omp_get_place_proc_ids");
    int *cpus = count_places && count_cpus && list_cpus ? calloc(MAX_CPUS, sizeof *cpus) : NULL;
    struct affinity places = {0};
    bool is_bound = false;
    for (int i = 0; cpus && i < count_places() && count_cpus(i) <= MAX_CPUS; i++) {
        struct affinity place = {0};
        list_cpus(i, cpus);
        for (int j = 0; j < count_cpus(i); j++)
            CPU_SET_S((size_t)cpus[j], sizeof place, place.sets);
        is_bound |= CPU_EQUAL_S(sizeof place, place.sets, main_cpus->sets);
        CPU_OR_S(sizeof place, places.sets, places.sets, place.sets);
    }
    free(cpus);
    if (is_bound)
        CPU_OR_S(sizeof *all, all->sets, all->sets, places.sets);
    return is_bound;
}

static bool lacks_some(const struct affinity *cpus)
{
    return CPU_COUNT_S(sizeof *cpus, cpus->sets) < sysconf(_SC_NPROCESSORS_ONLN);
}

bool os_cpu_look_past_openmp(void)
{
    const char *places = os_environment("OMP_PLACES");
    const char *intels = os_environment("KMP_AFFINITY");
    const bool has_list = os_environment("GOMP_CPU_AFFINITY") ||
                          (places && strpbrk(places, "0123456789")) ||
                          (intels && strstr(intels, "proclist"));
    if (!has_list && !places && !intels && !os_environment("OMP_PROC_BIND"))
        return false;
    struct affinity main_cpus;
    if (unbound_process == getpid() ||
        sched_getaffinity(getpid(), sizeof main_cpus, main_cpus.sets) != 0)
        return true;
    struct affinity all = main_cpus;
    struct openmp_libraries found = {0};
    if (lacks_some(&main_cpus))
        os_library_list(note_if_openmp, &found);
    bool is_bound = false;
    for (size_t i = 0; i < found.count; i++) {
        void *library = os_library_open(found.paths[i], LIBRARY_LAZY | LIBRARY_IF_LOADED);
        if (library) {
            is_bound |= add_places(library, &main_cpus, &all);
            os_library_close(library);
        }
    }
    is_limited = is_bound && has_list && lacks_some(&all);
    leaf_lock(&unbound_lock);
    unbound = all;
    unbound_process = getpid();
    leaf_unlock(&unbound_lock);
    return true;
}

bool os_cpu_is_limited_by_openmp(void)
{
    return is_limited;
}

/// The CPUs of this thread and of the main thread together.
static bool read_affinity(struct affinity *both)
{
    struct affinity process;
    if (sched_getaffinity(0, sizeof *both, both->sets) != 0)
        return false;
    if (sched_getaffinity(getpid(), sizeof process, process.sets) == 0)
        CPU_OR_S(sizeof *both, both->sets, both->sets, process.sets);
    if (unbound_process != 0 && unbound_process == getpid()) {
        leaf_lock(&unbound_lock);
        CPU_OR_S(sizeof *both, both->sets, both->sets, unbound.sets);
        leaf_unlock(&unbound_lock);
    }
    return true;
}

uint32_t os_cpu_count(void)
{
    os_cpu_look_past_openmp();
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
