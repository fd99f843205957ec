// Device memory is a buffer object, or coarse-grained SVM on 2.x. Pinned and unified memory is
// fine-grained SVM, or else mirrored.
#pragma once

#include "platforms/platform.h"

anydsl_status_t opencl_alloc(void *device, struct memory *memory);
void opencl_free(void *device, const struct memory *memory);
anydsl_status_t opencl_copy(void *queue, const struct copy *copy);
