// Reading the kernels of a cubin, which may be damaged. image.h describes the results.
#pragma once

#include "base/name_index.h"
#include "platforms/platform.h"

/// Gives `ANYDSL_INVALID_ARTIFACT` for a file that is foreign or cut short. The driver is not told
/// an image's size, and would read past its end. The functions below need a checked cubin.
anydsl_status_t cubin_check(const struct code *cubin);

anydsl_status_t cubin_kernels(const struct code *cubin, struct text *names);
void cubin_variables(const struct code *cubin, bool with_constants, struct text *names);

/// Adds the header of the section that describes each kernel to the index.
anydsl_status_t cubin_index(const struct code *cubin, struct name_index **index);

/// False if the section is not understood.
bool cubin_parameters(const struct code *cubin, const char *header, struct text *parameters);
