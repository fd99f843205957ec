// Running artic and then clang on a program, in a scratch folder.
#pragma once

#include "toolchain.h"

/// AnyDSL's numbers.
enum log_level { LOG_DEBUG, LOG_VERBOSE, LOG_INFO, LOG_WARN, LOG_ERROR };

struct request {
    const char *source; // Has no NUL, not even at its end.
    size_t size;
    uint32_t opt;
    enum log_level log_level;
};

/// Appends all that the result depends on, besides the toolchain and the processor.
void compile_identify(const struct request *request, struct text *identity);

/// Fills `image` with a program that launches its kernels from the files `module`.EXTENSION.
anydsl_status_t compile_program(const struct toolchain *toolchain, const struct request *request,
                                const char *module, struct text *image);
