// Printing what a kernel has printed, before any later packet starts. So it is out once any wait
// for the kernel returns.
#pragma once

#include "platforms/hsa/printf_buffer.h"
#include "platforms/hsa/ring.h"

/// Follows a kernel of `object`. Blocks until that is done only if signals have run out.
anydsl_status_t rocr_print_after(struct rocr_ring *ring, struct printf_buffer *buffer,
                                 const struct code_object *object);
