// The parameters of OpenCL C kernels, from the metadata that clang gives them.
#pragma once

#include "base/text.h"

/// Questions about the user's own types, as OpenCL C. A plain record that starts zeroed.
struct probes {
    struct text questions;
    struct text answers; // The IR of the source with them, once there is any.
};

/// Appends the lines for `signatures_append`. A type that needs a probe gets one, and stays unknown
/// until that has an answer. Gives `ANYDSL_COMPILE_FAILED` for a parameter that no argument can be.
anydsl_status_t parameters_describe(const char *ir, struct probes *probes, struct text *signatures);

void probes_free(struct probes *probes);
