// A new thread has the process's CPUs, and not its starter's, so no binding needs to be undone.
#include "os/cpus.h"

#include "os/machine.h"
#include "os/windows/win32.h"

uint32_t os_cpu_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    // There is no mask while the process has threads in several groups of 64.
    const DWORD count = allowed ? (DWORD)__builtin_popcountll(allowed)
                                : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count > 0 ? count : 1;
}

void os_cpu_widen_affinity(void)
{
}

bool os_cpu_look_past_openmp(void)
{
    return false;
}

bool os_cpu_is_limited_by_openmp(void)
{
    return false;
}

void os_machine_name(char *buffer, size_t capacity)
{
    snprintf(buffer, capacity, "x86_64" MACHINE_ENDING);
}

bool processor_is_emulated(void)
{
    return false;
}
