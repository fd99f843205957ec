// CUDA C++ through NVRTC. An architecture is the number in a target: 90 for sm_90a.
#pragma once

#include "platforms/platform.h"

/// Appends a cubin if `*cubin` is set, but PTX instead, clearing it, for a GPU newer than NVRTC.
/// `suffix` is the rest of the target.
anydsl_status_t nvrtc_compile(const struct code *source, int architecture, const char *suffix,
                              bool *cubin, struct text *output);
void nvrtc_identify(int architecture, struct text *identity);
