// Clocks and sleeping.
#pragma once

#include "os/system.h"

#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NO_DEADLINE UINT64_MAX

/// The monotonic clock, in which all deadlines are given.
static inline uint64_t clock_ns(void);

static inline uint64_t deadline_after(uint64_t timeout_ns)
{
    if (timeout_ns == NO_DEADLINE)
        return NO_DEADLINE;
    uint64_t now = clock_ns();
    return timeout_ns > NO_DEADLINE - now ? NO_DEADLINE : now + timeout_ns;
}

/// The time since 1970, as in the times of files.
int64_t calendar_ns(void);

/// Returns the time slept, which is less if a signal came.
uint64_t sleep_ns(uint64_t duration_ns);
