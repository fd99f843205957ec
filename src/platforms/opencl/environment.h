// The environment variables that change what OpenCL drivers make of a source.
#pragma once

#include "base/text.h"

/// Some drivers read theirs only as they are loaded, so call this before.
anydsl_status_t opencl_remember_environment(void);

/// Appends the variables as they are, and as they were then if that differs.
void opencl_describe_environment(struct text *identity);
