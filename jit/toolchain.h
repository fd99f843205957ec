// Finding what compiles a program: artic, clang and AnyDSL's standard library.
#pragma once

#include "base/inputs.h"
#include "base/process.h"

/// All paths are absolute. The lists hold one in each word.
struct toolchain {
    struct text artic;
    struct command_line clangs;  // The likeliest to read artic's IR comes first.
    struct command_line library; // Its files; none if no folder is known.
};

/// The caller frees `toolchain`, also after a failure.
anydsl_status_t toolchain_find(struct toolchain *toolchain);

/// Appends what changes whenever a compiler or the library does.
anydsl_status_t toolchain_identify(const struct toolchain *toolchain, struct text *identity);

/// Adds what the compilers are made of: artic's libraries, and what a script in their place names.
/// Has the loader list those libraries.
void toolchain_add_inputs(const struct toolchain *toolchain, struct inputs *inputs);

void toolchain_free(struct toolchain *toolchain);

/// The word of `list` after `word`, or its first after NULL. NULL at its end.
const char *next_word(const struct command_line *list, const char *word);

#define PLATFORMS_VARIABLE "AnyDSL_runtime_PLATFORMS_DIR"
#define PLATFORMS_ADVICE                                                                           \
    "set " PLATFORMS_VARIABLE " to the folder 'platforms' of a checkout of "                       \
    "https://github.com/AnyDSL/runtime"
#define CLANG_ADVICE                                                                               \
    "install the clang of the LLVM that artic was built with, or name it in ANYDSL_CLANG"
