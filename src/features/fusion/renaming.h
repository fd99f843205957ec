// Keeping apart the names of files that share one scope, by macros that rename them.
#pragma once

#include "features/fusion/writer.h"

/// Whether the file declares this word of its own, and another file has it too. Takes NULL.
bool renaming_applies(const struct writer *writer, uint32_t file, const struct word *word);

/// Gives `ANYDSL_UNSUPPORTED`, and the reason, where renaming could change what the file means, or
/// miss one of its names.
anydsl_status_t renaming_check(const struct writer *writer, uint32_t file);
