// A thread's floating-point mode: its rounding direction, flush-to-zero setting and traps.
//
// Work runs in the mode of the thread that submitted it. And since a library that was linked with
// -ffast-math changes the mode as it loads, it is read before such a call and entered again after.
#pragma once

#include "os/system.h"

static inline void float_mode_read(float_mode_t *mode);
static inline void float_mode_enter(const float_mode_t *mode);
