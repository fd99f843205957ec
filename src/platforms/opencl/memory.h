// Device memory is a buffer object, or coarse-grained SVM on 2.x. Pinned and unified memory is
// fine-grained SVM, or else mirrored.
#pragma once

#include "platforms/opencl/device.h"

anydsl_status_t opencl_alloc(void *device, struct memory *memory);
void opencl_free(void *device, const struct memory *memory);

/// The buffer of device memory. For SVM, the first call makes one that has the same storage.
anydsl_status_t opencl_buffer_of(const struct opencl_device *device, const struct memory *memory,
                                 cl_mem *buffer);
