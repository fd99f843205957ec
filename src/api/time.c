// The host's clock.
#include <anydsl_runtime.h>

#include "os/clock.h"

uint64_t anydsl_get_micro_time(void)
{
    return clock_ns() / NS_PER_US;
}

uint64_t anydsl_get_nano_time(void)
{
    return clock_ns();
}
