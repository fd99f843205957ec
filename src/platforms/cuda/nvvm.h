// LLVM IR into PTX: through clang, or where there is none, through the toolkit's libnvvm.
#pragma once

#include "platforms/platform.h"

/// Appends PTX for an architecture such as 90.
anydsl_status_t nvvm_compile(const struct code *source, int architecture, struct text *output);
void nvvm_identify(struct text *identity);
