// A thread's floating-point mode: its rounding direction, flush-to-zero setting and traps.
#pragma once

#include <fenv.h>

/// `fegetmode`, whose call alone would be 3% of an empty parallel loop.
static inline void float_mode_read(femode_t *mode)
{
#ifdef __x86_64__
    __asm__ volatile("fnstcw %0; stmxcsr %1" : "=m"(mode->__control_word), "=m"(mode->__mxcsr));
#else
    fegetmode(mode);
#endif
}

/// `fesetmode`, which is slow, and so is left out where it would change nothing.
static inline void float_mode_enter(const femode_t *mode)
{
#ifdef __x86_64__
    femode_t own;
    float_mode_read(&own);
    const unsigned exception_flags = 0x3F;
    if (own.__control_word == mode->__control_word &&
        ((own.__mxcsr ^ mode->__mxcsr) & ~exception_flags) == 0)
        return;
#endif
    fesetmode(mode);
}
