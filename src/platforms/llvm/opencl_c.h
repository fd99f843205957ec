// OpenCL C to LLVM IR, with clang. A platform then compiles that as it does AnyDSL's IR.
#pragma once

#include "base/process.h"
#include "platforms/platform.h"

/// What a platform's route differs in. A plain record.
struct opencl_c_route {
    const char *clang;
    const struct command_line *options; // They name the target.
    const char *prelude;                // OpenCL C that comes before the source.
};

/// Appends IR that is not optimized yet, in which only kernels are exported, and the lines for
/// `signatures_append`. What no route has, such as an image, gives `ANYDSL_COMPILE_FAILED`.
anydsl_status_t opencl_c_translate(const struct opencl_c_route *route, const struct code *source,
                                   struct text *ir, struct text *signatures);

/// Appends the options that all routes share.
void opencl_c_identify(struct text *identity);
