// Compiling the LLVM IR that AnyDSL emits for GPUs, with clang as a subprocess.
#pragma once

#include "base/process.h"
#include "platforms/platform.h"

/// The path of `$ANYDSL_CLANG`, or else of a clang that is new enough. Runs nothing.
/// `ANYDSL_NOT_FOUND` comes with a message that says what to install.
anydsl_status_t clang_find(char path[PATH_MAX]);

/// Appends what changes whenever the clang that `clang_find` picks does.
void clang_identify(struct text *identity);

/// Adds the options that link what the IR needs from a bitcode library, and inline it.
void clang_add_library(struct command_line *options, const char *path);

/// Runs `clang -x ir OPTIONS FLAGS` on `source`, and appends the file it makes to `output`.
/// `options` name the target and the kind of output. Errors name the source's own path. The files
/// that the options name become its `inputs`.
anydsl_status_t clang_compile(const struct code *source, const struct command_line *options,
                              struct text *output);
