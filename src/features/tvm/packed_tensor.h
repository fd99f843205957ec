// Checking and copying `DLTensor`s. TVM's code assumes much of them, and checks none of it.
#pragma once

#include "core/stream/stream.h"

/// Adds the bytes of the descriptor's copy, a multiple of 8, to `*storage`.
anydsl_status_t packed_tensor_check(const void *tensor, size_t *storage);

/// Copies a checked descriptor to `*next`, and moves that on. Needs the stream's lock, as it also
/// checks the memory that the tensor is in. tvm-ffi is given strides even if there were none.
anydsl_status_t packed_tensor_copy(struct stream *stream, const void *tensor, bool is_ffi,
                                   char **next);
