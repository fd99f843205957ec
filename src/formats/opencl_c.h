// The AnyDSL compiler writes two things that OpenCL forbids: a kernel's `bool` parameter, and a
// required block size of -1 where the size is chosen at run time.
#pragma once

#include "base/text.h"

/// Starts the new name of a parameter that was a `bool`.
#define OPENCL_BOOL_PREFIX "anydsl_bool_"

/// Appends `source` with a `uchar` for each such `bool`, and without such a size. Lines stay.
void opencl_legalize_source(const char *source, struct text *legal);
