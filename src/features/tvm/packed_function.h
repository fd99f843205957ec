// From a packed call's file and name to the function and its convention.
#pragma once

#include "core/module/kernel.h"

/// What it points to is never freed.
struct packed_function {
    const struct kernel *kernel;
    const char *name; // As it was called.
    bool is_ffi;      // Else it is an `anydsl_packed_t`.
};

/// Builds the file if need be. Takes no lock for a function that was called before.
anydsl_status_t packed_function_find(const char *file, const char *name,
                                     struct packed_function *function);
