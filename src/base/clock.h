// The host's monotonic clock, in which all deadlines are given.
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NO_DEADLINE UINT64_MAX

static inline uint64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t deadline_after(uint64_t timeout_ns)
{
    if (timeout_ns == NO_DEADLINE)
        return NO_DEADLINE;
    uint64_t now = clock_ns();
    return timeout_ns > NO_DEADLINE - now ? NO_DEADLINE : now + timeout_ns;
}
