// What kernels in C++ need: a way to catch their exceptions, and their names as in the source.
#pragma once

#include "base/text.h"

#define CXX_GUARD "anydsl_call_kernel"

/// Calls a kernel. If that throws, it calls `caught(user, what)` and gives 1.
typedef int32_t cxx_guard(anydsl_kernel_t kernel, void *const *arguments,
                          const anydsl_block_t *block, void (*caught)(void *user, const char *what),
                          void *user);

/// Appends the definition of the guard, for the end of a source.
void cxx_write_guard(struct text *source);

/// Appends the names of the kernels among a library's functions. Both lists have a NUL after each.
void cxx_list_kernels(const struct text *symbols, struct text *names);

/// Finds the symbol of the C++ kernel that has a name such as "filters::blur".
anydsl_status_t cxx_find_symbol(const struct text *symbols, const char *name, const char **symbol);

/// Appends the symbol of a variable that has a name such as "filters::radius".
void cxx_mangle_variable(const char *name, struct text *symbol);
