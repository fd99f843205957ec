// Making one text of a kernel file and its own headers.
#pragma once

#include "platforms/platform.h"

/// Appends the source with the headers that lie beside it in place of their `#include`. Any other
/// stays. Gives `ANYDSL_UNSUPPORTED` where the text does not tell which files those are.
anydsl_status_t flatten_source(const struct code *source, struct text *flat);
