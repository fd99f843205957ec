// Compiling for GPUs, with clang as a subprocess.
#pragma once

#include "base/process.h"
#include "platforms/platform.h"

// AnyDSL writes the IR of LLVM 19, which older versions cannot parse. Newer ones upgrade it.
enum { CLANG_OLDEST_VERSION = 19, CLANG_NEWEST_VERSION_SOUGHT = 30 };

/// The path of `$ANYDSL_CLANG`, or else of a clang that is new enough. Runs nothing.
/// `ANYDSL_NOT_FOUND` comes with a message that says what to install.
anydsl_status_t clang_find(char path[PATH_MAX]);

/// The parts of that search: for one name or path, and for `clang-VERSION`.
anydsl_status_t clang_find_named(const char *name, char path[PATH_MAX]);
bool clang_find_version(int version, char path[PATH_MAX]);

/// Adds the options that link what the IR needs from a bitcode library, and inline it.
void clang_add_library(struct command_line *options, const char *path);

/// Runs `clang OPTIONS FLAGS -x LANGUAGE` on `source`, and appends the file it makes to `output`.
/// `options` name the target and the kind of output. Errors name the source's own path. The files
/// that the options name become its `inputs`. Gives `ANYDSL_UNSUPPORTED` for a library whose
/// bitcode is too new for this clang.
anydsl_status_t clang_run(const char *clang, const char *language, const struct code *source,
                          const struct command_line *options, struct text *output);

/// The same for LLVM IR.
static inline anydsl_status_t clang_compile(const char *clang, const struct code *source,
                                            const struct command_line *options, struct text *output)
{
    return clang_run(clang, "ir", source, options, output);
}
