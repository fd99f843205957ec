// The built-in functions of OpenCL C that libclc lacks for NVIDIA's GPUs.
#pragma once

#include "base/text.h"

/// Appends them as OpenCL C, to come before a source.
void cuda_append_builtins(struct text *prelude);
