// What is inline because every launch, event or loop uses it. The headers of os/ document it.
#pragma once

#include "os/posix/names.h"

#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <strings.h>
#include <time.h>

#define AT_VERY_END(run)                                                                           \
    __attribute__((destructor)) static void call_##run(void)                                       \
    {                                                                                              \
        run();                                                                                     \
    }

typedef int os_file_t;

// Zero is the initial state of these, in glibc and in musl.
struct mutex {
    pthread_mutex_t native;
};

struct condition {
    pthread_cond_t native;
};

static inline void mutex_lock(struct mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

static inline void mutex_unlock(struct mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

static inline uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline size_t path_root_length(const char *path)
{
    return path[0] == '/';
}

static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); // On most cores, `yield` takes no time at all.
#endif
}

#ifdef __x86_64__
#include "os/x86_64.h"
#elif defined(__aarch64__)
typedef uint64_t float_mode_t;

static inline void float_mode_read(float_mode_t *mode)
{
    __asm__ volatile("mrs %0, fpcr" : "=r"(*mode));
}

static inline void float_mode_enter(const float_mode_t *mode)
{
    float_mode_t own;
    float_mode_read(&own);
    if (own != *mode)
        __asm__ volatile("msr fpcr, %0" : : "r"(*mode) : "memory");
}
#else
typedef femode_t float_mode_t;

static inline void float_mode_read(float_mode_t *mode)
{
    fegetmode(mode);
}

static inline void float_mode_enter(const float_mode_t *mode)
{
    fesetmode(mode);
}
#endif
