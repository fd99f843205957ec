// Keeping apart the names of files that share one scope, by macros that rename them.
#pragma once

#include "platforms/wrapper/stages.h"

/// Whether the word's file declares it, and another file has it too. Takes NULL.
bool word_is_renamed(const struct word *word);

/// Gives `ANYDSL_UNSUPPORTED`, and the reason, where renaming could change what the file means, or
/// miss one of its names.
anydsl_status_t renaming_check(const struct stage_files *files, uint32_t file);
