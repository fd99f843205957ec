/// Compiling Artic programs at run time, with the user's `artic` and clang. Link
/// `runtime_jit_artic`.
///
/// Every call is thread-safe, and none aborts or calls the error handler. The cache folder is set
/// by `anydsl_set_cache_directory`, in anydsl_runtime.h.
#ifndef ANYDSL_JIT_H
#define ANYDSL_JIT_H

#include "anydsl_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __ELF__
#pragma GCC visibility push(default)
#endif

/// Compiles and loads a program, with AnyDSL's standard library and this runtime's bindings, and
/// registers its kernels. `source` has `size` bytes, which may end in NULs and need not. `opt` is 0
/// to 3. Returns a key that is valid until the process ends. On an error, prints the message to
/// standard error and returns -1.
///
/// It needs no compiler for a source that is saved in a folder of `ANYDSL_JIT_PATH`, or in
/// `anydsl-jit` beside the executable.
int32_t anydsl_compile(const char *source, uint32_t size, uint32_t opt);

/// Compiles a program with its kernels and saves it, whole or not at all, without loading it. If
/// `path` is a folder or ends in a slash, the file gets the name under which `anydsl_compile` finds
/// it there. `targets` names at most one processor, one NVIDIA and one AMD GPU, as in
/// "x86-64-v3,sm_80,gfx90a". Those that it leaves out, or all for NULL, are this machine's. An
/// error is not printed.
anydsl_status_t anydsl_jit_save(const char *source, uint32_t size, uint32_t opt,
                                const char *targets, const char *path);

/// As `anydsl_compile`, for the file of a saved program. One that needs instructions which this
/// processor lacks is an error.
int32_t anydsl_jit_load(const char *path);

/// The address of a function that the program exports. NULL if it has none of that name, or if
/// `key` is the -1 of a failed compilation; neither is printed.
void *anydsl_lookup_function(int32_t key, const char *name);

/// Opens a shared library for good, so that programs compiled later can import its functions. The
/// executable's path, or NULL, does nothing: what it exports is always visible. A failure is
/// printed.
void anydsl_link(const char *path);

/// Sets how much `artic` says on standard error: 0 debug, 1 verbose, 2 info, 3 warnings (the
/// default, and what any other number means) or 4 errors only.
void anydsl_set_log_level(uint32_t level);

/// The message of this thread's latest failed call of this header, or "". Valid until its next.
const char *anydsl_jit_last_error(void);

// A program that is compiled with one of these macros, a path in quotes, gives the JIT a default
// that the environment overrides. The CMake package defines them to what it found. Not on Windows.
#ifdef __ELF__
#ifdef ANYDSL_JIT_ARTIC
__attribute__((weak)) const char *anydsl_jit_artic = ANYDSL_JIT_ARTIC;
#endif
#ifdef ANYDSL_JIT_CLANG
__attribute__((weak)) const char *anydsl_jit_clang = ANYDSL_JIT_CLANG;
#endif
#ifdef ANYDSL_JIT_PLATFORMS_DIR
__attribute__((weak)) const char *anydsl_jit_platforms_dir = ANYDSL_JIT_PLATFORMS_DIR;
#endif

#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
