// Editing the LLVM IR that artic writes. clang's options for C do nothing to IR, which must carry
// these choices itself.
#pragma once

#include "base/text.h"

/// Appends `ir` with multiplies and adds that may fuse, calls that bypass the PLT, and tables for
/// unwinding the stack. Its source lines, if any, then cover parallel loops too, and refer to
/// `source_path` in place of program.art.
void ir_edit(const char *ir, const char *source_path, struct text *edited);
