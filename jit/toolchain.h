// Finding what compiles a program: artic, clang and AnyDSL's standard library.
#pragma once

#include "base/inputs.h"
#include "base/process.h"

/// All paths are absolute.
struct toolchain {
    struct text artic;
    struct command_line clangs; // The likeliest to read artic's IR comes first.
    struct text library;        // Its files, each with a NUL; none if no folder is known.
};

/// The caller frees `toolchain`, also after a failure.
anydsl_status_t toolchain_find(struct toolchain *toolchain);

/// Appends what changes whenever a compiler or the library does.
anydsl_status_t toolchain_identify(const struct toolchain *toolchain, struct text *identity);

/// Adds what the compilers are made of: artic's libraries, and what a script in their place names.
/// Has the loader list those libraries.
void toolchain_add_inputs(const struct toolchain *toolchain, struct inputs *inputs);

void toolchain_free(struct toolchain *toolchain);

#define PLATFORMS_VARIABLE "AnyDSL_runtime_PLATFORMS_DIR"
#define PLATFORMS_ADVICE                                                                           \
    "set " PLATFORMS_VARIABLE " to the folder 'platforms' of a checkout of "                       \
    "https://github.com/AnyDSL/runtime"
#define CLANG_ADVICE                                                                               \
    "install the clang of the LLVM that artic was built with, or name it in ANYDSL_CLANG"
