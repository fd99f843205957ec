// Making one text of a kernel file and its own headers.
#pragma once

#include "platforms/platform.h"

/// Appends the source, with each header from its own folders pasted in place of the `#include`.
/// Other includes stay. Gives `ANYDSL_UNSUPPORTED` where the text does not tell which file is
/// meant.
anydsl_status_t flatten_source(const struct code *source, struct text *flat);
