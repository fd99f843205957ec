// Asking a compiler, or a wrapper such as mpicc, what it would run.
#pragma once

#include "base/text.h"

#include <stdint.h>

#define DRY_RUN_SEPARATOR "\x1f"

/// Starts zeroed. The caller frees `answer`.
struct dry_run {
    /// The commands and search paths, a line each. Temporary files have one name, and the current
    /// folder is ".", so that the same question gets the same text.
    struct text answer;
    uint64_t hash;     // Of the answer.
    bool names_folder; // The answer spelled out the current folder.
};

/// Runs `command`, in which each word ends in the separator, so that it builds nothing. False if
/// that does not tell all that it would run.
bool dry_run_ask(const char *command, struct dry_run *run);
