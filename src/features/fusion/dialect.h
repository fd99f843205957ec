// What fusion knows of a kernel language.
#pragma once

#include <anydsl_runtime.h>

struct writer;

/// The lists are for `token_is_among`.
struct dialect {
    const char *const *shared_memory;
    const char *const *barriers;
    const char *const *side_effects; // Beyond the memory that accesses describe.
    const char *const *headers;      // The compiler's own that are known to change no other file.
    const char *const *reserved_macros; // That configure those, or tell that they were included.
    bool mangles_names;
    /// Appends the source of the fused kernel to `writer->text`.
    anydsl_status_t (*write)(struct writer *writer);
};
