// Packed calls: host functions with TVM's calling conventions, in the order of any stream.
#pragma once

#include "core/module/kernel.h"

struct stream;

struct packed_request {
    const char *file, *name;
    const anydsl_value_t *values;
    const int32_t *codes;
    int32_t count;
    anydsl_value_t *result;
    int32_t *result_code;
};

anydsl_status_t packed_enqueue(int32_t id, const struct packed_request *request);

// ---- Functions (packed_function.c) --------------------------------------------------------------

/// What it points to is never freed.
struct packed_function {
    const struct kernel *kernel;
    const char *name; // As it was called.
    bool is_ffi;      // Else it is an `anydsl_packed_t`.
};

/// Builds the file if need be. Takes no lock for a function that was called before.
anydsl_status_t packed_function_find(const char *file, const char *name,
                                     struct packed_function *function);

// ---- Tensors (packed_tensor.c) ------------------------------------------------------------------

/// Checks a `DLTensor`, and adds the bytes of its copy, a multiple of 8, to `*storage`.
anydsl_status_t packed_tensor_check(const void *tensor, size_t *storage);

/// Copies a checked tensor's descriptor to `*next`, and moves that on. Needs the stream's lock, as
/// it also checks the memory that the tensor is in. tvm-ffi is given strides even if there were
/// none.
anydsl_status_t packed_tensor_copy(struct stream *stream, const void *tensor, bool is_ffi,
                                   char **next);
