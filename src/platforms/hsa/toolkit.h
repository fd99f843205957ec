// Where the clang for AMD GPUs and ROCm's device libraries are. The libraries are LLVM bitcode,
// which only a clang as new as the one that made them is sure to read.
#pragma once

#include "base/text.h"
#include "os/libc.h"

/// `$ANYDSL_CLANG`, or ROCm's own, or else the newest that has a linker. Runs nothing.
anydsl_status_t rocr_find_clang(char path[PATH_MAX]);

/// Appends the folders that hold device libraries, the best first, each with its NUL. Fails if
/// there is none even `with_distributions`.
anydsl_status_t rocr_list_libraries(bool with_distributions, struct text *folders);
