// Reading the kernels of PTX text, which may be damaged. image.h describes the results.
#pragma once

#include "base/name_index.h"
#include "base/text.h"

void ptx_kernels(const char *ptx, struct text *names);
void ptx_variables(const char *ptx, bool with_constants, struct text *names);

/// Adds each kernel's declaration to the index.
anydsl_status_t ptx_index(const char *ptx, struct name_index **index);

/// False if the declaration is not understood.
bool ptx_parameters(const char *declaration, struct text *parameters);
