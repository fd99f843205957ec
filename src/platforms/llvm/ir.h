// Reading and adapting LLVM IR as text.
#pragma once

#include "base/name_index.h"
#include "base/text.h"

/// The first `words` in IR that are not in a string or a comment, or NULL.
char *ir_find(const char *text, const char *words);

/// Appends the IR, with the flag `contract` on each multiplication, addition and subtraction, so
/// that they may be fused. Clang's `-ffp-contract` does that for C only.
void ir_allow_contraction(const char *text, size_t size, struct text *result);

/// Replaces each `old` that is not in a string or a comment.
void ir_replace(struct text *ir, const char *old, const char *replacement);

// ---- IR as clang writes it, with each definition's head and each metadata node on one line
// -------

/// A plain record that points into the IR.
struct ir_kernel {
    const char *name; // Its parameters follow, in brackets.
    int length;
    const char *end; // Of the head's line.
};

/// Moves to the next kernel that is defined. `kernel` starts zeroed.
bool ir_next_kernel(const char *ir, struct ir_kernel *kernel);

/// The length of the parameter at `*at`, without its name. Moves on to the next one, or to the `)`.
int ir_take_parameter(const char **at);

/// The index points into the IR, and needs freeing also after a failure.
anydsl_status_t ir_index_metadata(const char *ir, struct name_index **nodes);

/// The first field of the node that the kernel has as `!key`, or NULL.
const char *ir_kernel_metadata(const struct name_index *nodes, const struct ir_kernel *kernel,
                               const char *key);

/// Reads the field at `*at`, a string or the digits of an `i32`, and moves on to the next one.
/// False, with an empty `field`, after the last or for NULL.
bool ir_next_field(const char **at, char *field, size_t capacity);

/// Zeros if any block will do.
void ir_required_block(const struct name_index *nodes, const struct ir_kernel *kernel,
                       uint32_t block[3]);
