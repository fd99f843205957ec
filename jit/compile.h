// Running artic, clang and the linker on a program, in a scratch folder.
#pragma once

#include "request.h"
#include "toolchain.h"

/// Appends all that the result depends on, besides the toolchain and the processor.
void compile_identify(const struct request *request, struct text *identity);

/// Fills `image` with a program that launches its kernels from the files `module`.EXTENSION. Its
/// source lines, if it has any, refer to `source_path`.
anydsl_status_t compile_program(const struct toolchain *toolchain, const struct request *request,
                                const char *module, const char *source_path, struct text *image);
