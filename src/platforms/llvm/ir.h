// Reading and adapting LLVM IR as text.
#pragma once

#include "base/text.h"

/// The first `words` in IR that are not in a string or a comment, or NULL.
char *ir_find(const char *text, const char *words);

/// Appends the IR, with the flag `contract` on each multiplication, addition and subtraction, so
/// that they may be fused. Clang's `-ffp-contract` does that for C only.
void ir_allow_contraction(const char *text, size_t size, struct text *result);
