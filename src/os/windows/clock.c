#include "os/clock.h"

#include "os/windows/win32.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

uint64_t windows_clock_ns(void)
{
    LARGE_INTEGER now;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    const uint64_t ticks = (uint64_t)now.QuadPart;
    const uint64_t per_s = (uint64_t)frequency.QuadPart;
    return ticks / per_s * NS_PER_S + ticks % per_s * NS_PER_S / per_s;
}

int64_t calendar_ns(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return calendar_from_windows((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}

uint64_t sleep_ns(uint64_t duration_ns)
{
    // `Sleep` lasts until the next tick, which comes every 16 ms.
    HANDLE timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    const LARGE_INTEGER from_now = {.QuadPart = -(int64_t)(duration_ns / 100 + 1)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(milliseconds(duration_ns));
    if (timer)
        CloseHandle(timer);
    return duration_ns;
}
