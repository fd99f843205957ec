// What is inline because every launch, event or loop uses it. The headers of os/ document it.
// <windows.h> stays out, since its macros take common words.
#pragma once

#include "os/windows/additions.h"
#include "os/windows/names.h"
#include "os/x86_64.h"

#include <stdint.h>

typedef void *os_file_t;

// An SRWLOCK and a CONDITION_VARIABLE, whose initial state is zero.
struct mutex {
    void *native;
};

struct condition {
    void *native;
};

void windows_lock(struct mutex *mutex);
void windows_unlock(struct mutex *mutex);
uint64_t windows_clock_ns(void);

static inline void mutex_lock(struct mutex *mutex)
{
    windows_lock(mutex);
}

static inline void mutex_unlock(struct mutex *mutex)
{
    windows_unlock(mutex);
}

static inline uint64_t clock_ns(void)
{
    return windows_clock_ns();
}

static inline void cpu_relax(void)
{
    __builtin_ia32_pause();
}

static inline size_t path_root_length(const char *path)
{
    const size_t drive = (unsigned)((path[0] | ' ') - 'a') < 26 && path[1] == ':' ? 2 : 0;
    return path[drive] == '/' || path[drive] == '\\' ? drive + 1 : 0;
}

// The handler that is registered first runs last.
#define AT_VERY_END(run)                                                                           \
    __attribute__((constructor)) static void register_##run(void)                                  \
    {                                                                                              \
        os_at_exit(run);                                                                           \
    }
