// The files that a C-like source may include, found without running a preprocessor.
#pragma once

#include "platforms/platform.h"

/// Appends the path and a hash of every file that an `#include` could mean, whatever conditions
/// surround it, in the folders of `source`, of the options in `options` and of the system.
/// `*complete` is false if that cannot be told, as when a macro names the file. Pass NULL for it
/// where the compiler reports its headers, and the system's are left out. Refuses a pipe or a
/// device, which a compiler would read without end.
anydsl_status_t includes_identify(const struct code *source, const char *options,
                                  struct text *identity, bool *complete);

/// How many of the source's own quoted includes are in `directory`.
size_t includes_count_in(const char *source, const char *directory);
