// What lets a C kernel use `anydsl_block_t` with no include.
#pragma once

#include "base/text.h"

/// Whether the source uses `anydsl_block_t` and shows no sign of declaring it.
bool cpu_wants_prelude(const char *source);

void cpu_write_prelude(struct text *prelude);
