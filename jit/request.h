// What a caller wants compiled.
#pragma once

#include "base/text.h"

/// AnyDSL's numbers.
enum log_level { LOG_DEBUG, LOG_VERBOSE, LOG_INFO, LOG_WARN, LOG_ERROR };

/// A family of processors.
struct cpu {
    const char *name;   // As LLVM knows it.
    const char *target; // As `processor_runs` does.
};

struct request {
    const char *source; // Has no NUL, not even at its end.
    size_t size;
    uint32_t opt;
    enum log_level log_level;
    bool with_lines;
    const struct cpu *cpu; // NULL for this very processor.
};
