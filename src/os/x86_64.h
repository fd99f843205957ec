// os/float_mode.h for x86-64, on any system.
#pragma once

#include <stdint.h>

typedef struct {
    uint16_t x87;
    uint32_t sse;
} float_mode_t;

// fegetmode and fesetmode are in libm, which would add a third to the time that loading takes.
static inline void float_mode_read(float_mode_t *mode)
{
    __asm__ volatile("fnstcw %0; stmxcsr %1" : "=m"(mode->x87), "=m"(mode->sse));
}

static inline void float_mode_enter(const float_mode_t *mode)
{
    const unsigned exception_flags = 0x3F;
    float_mode_t own;
    float_mode_read(&own);
    // Writing either register is slow.
    if (own.x87 != mode->x87)
        __asm__ volatile("fldcw %0" : : "m"(mode->x87) : "memory");
    const unsigned sse = (own.sse & exception_flags) | (mode->sse & ~exception_flags);
    if (sse != own.sse)
        __asm__ volatile("ldmxcsr %0" : : "m"(sse) : "memory");
}
