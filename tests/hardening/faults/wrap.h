// Writing a wrapper of a libc function. The build reads the functions' names from the lines of
// libc*.c that start with WRAP or REFUSABLE.
#pragma once

#include "hardening/faults/inject.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define WRAP(name, type, ...) type __wrap_##name(__VA_ARGS__)

/// Within a wrapper: whether its call must fail, in which case this sets `errno`.
#define FAILS(kind, error) (fault_strikes(kind, __func__ + strlen("__wrap_")) && (errno = (error)))

/// A wrapper that either makes the call or gives `result`.
#define REFUSABLE(name, type, parameters, arguments, kind, error, result)                          \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return FAILS(kind, error) ? (result) : name arguments;                                     \
    }

/// A stream whose reads, writes, seeks and closing can fail. It takes over the descriptor.
FILE *stream_over(int file, const char *mode);
