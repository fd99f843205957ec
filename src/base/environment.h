// Settings from environment variables. An empty variable counts as unset, and a malformed one is
// ignored with a warning.
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

/// The value, or NULL.
const char *environment_string(const char *name);

/// 1, on, true or yes against 0, off, false or no, in any letter case.
bool environment_flag(const char *name, bool fallback);

/// Whether code for the host is to have its source lines.
static inline bool debugging_is_on(void)
{
    return environment_flag("ANYDSL_DEBUG", false);
}

uint64_t environment_number(const char *name, uint64_t fallback);

/// A whole number, optionally followed by K, M or G for powers of 1024.
uint64_t environment_size(const char *name, uint64_t fallback);

/// Appends a line "NAME VALUE" for each variable that starts with one of the NULL-terminated
/// `starts`, in the order of their names. The first match decides; "-START" leaves a variable out.
void environment_describe(const char *const *starts, struct text *description);
