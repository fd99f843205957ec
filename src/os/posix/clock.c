#include "os/clock.h"

int64_t calendar_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * (int64_t)NS_PER_S + now.tv_nsec;
}

uint64_t sleep_ns(uint64_t duration_ns)
{
    const struct timespec time = {(time_t)(duration_ns / NS_PER_S), (long)(duration_ns % NS_PER_S)};
    struct timespec left = {0};
    nanosleep(&time, &left);
    const uint64_t left_ns = (uint64_t)left.tv_sec * NS_PER_S + (uint64_t)left.tv_nsec;
    return left_ns < duration_ns ? duration_ns - left_ns : 0;
}
