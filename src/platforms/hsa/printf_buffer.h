// The buffer of OpenCL C's printf, as LLVM and ROCm's `__printf_alloc` fill it. Each record is the
// id of one of the code object's formats, and then the arguments.
#pragma once

#include "base/numbers.h"
#include "platforms/hsa/code_object.h"

// What OpenCL promises a launch.
#define PRINTF_BUFFER_BYTES MIB

struct printf_buffer;

/// Makes an empty one of `PRINTF_BUFFER_BYTES`.
struct printf_buffer *printf_buffer_init(void *memory);

/// Writes its records to standard output, and empties it. No kernel may be using it.
void printf_buffer_flush(struct printf_buffer *buffer, const struct code_object *object);
