// Loading a driver's library into a table of function pointers.
#pragma once

#include "os/library.h"

#include <anydsl_runtime.h>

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
