// Loading libraries at run time.
#pragma once

#include "os/library.h"

#include <anydsl_runtime.h>

#include <fenv.h>

/// The value of a call that may load libraries, with the thread's floating-point mode put back
/// after it. A library that was linked with -ffast-math changes that as it is loaded.
#define KEEPING_FLOAT_MODE(call)                                                                   \
    __extension__({                                                                                \
        femode_t kept_mode;                                                                        \
        fegetmode(&kept_mode);                                                                     \
        __auto_type kept_result = (call);                                                          \
        fesetmode(&kept_mode);                                                                     \
        kept_result;                                                                               \
    })

/// `dlopen`, during which no other thread forks. Keeps the floating-point mode.
void *library_open(const char *name, int flags);

/// One entry of a table of function pointers.
struct library_symbol {
    const char *name;
    size_t offset; // Of its pointer in the table.
    bool optional; // Left NULL where the library lacks it.
};

/// Opens the first of the NULL-terminated `names` that loads, for good, and fills `table` from it.
/// Gives `ANYDSL_NOT_FOUND` if none loads or a required symbol is missing.
anydsl_status_t library_load(const char *const *names, const struct library_symbol *symbols,
                             size_t symbol_count, void *table);
