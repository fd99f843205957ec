// Choosing the files of the standard library that a program needs. Most of them are for one kind of
// GPU, and checking those takes artic longer than compiling a small program.
#pragma once

#include "base/text.h"

/// Appends to `needed` those of the `files` that declare a name which `uses`, or another needed
/// file, mentions. Both lists have a NUL after each path.
anydsl_status_t library_choose(const struct text *files, const struct text *uses,
                               struct text *needed);
