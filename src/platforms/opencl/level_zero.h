// Level Zero's ids: the OpenCL devices that take SPIR-V, once more, in contexts of their own. Their
// programs offset and store pointers, so device memory is always SVM. Pinned and unified memory is
// fine-grained SVM, or else Intel's USM, or else mirrored.
#pragma once

#include "platforms/opencl/device.h"

anydsl_status_t level_zero_describe(uint32_t index, struct device_info *info);
anydsl_status_t level_zero_count_units(uint32_t index, struct units *units);
anydsl_status_t level_zero_open(uint32_t index, void **device);
anydsl_status_t level_zero_alloc(void *device, struct memory *memory);
void level_zero_free(void *device, const struct memory *memory);

static inline bool level_zero_is_usm(const struct opencl_device *device,
                                     const struct memory *memory)
{
    return memory->copy_as_host && !memory->is_mirrored && !device->has_fine_svm;
}

anydsl_status_t level_zero_pass_usm(const struct opencl_device *device, const void *pointer,
                                    cl_kernel kernel, cl_uint position);

/// For a device that `lists_pointers`: lets a kernel follow pointers to all of its memory.
/// `version`, at first 0, keeps what the kernel has been told. After a success, nothing is freed
/// until `level_zero_end_launch`.
anydsl_status_t level_zero_begin_launch(struct opencl_device *device, cl_kernel kernel,
                                        uint64_t *version);
void level_zero_end_launch(const struct opencl_device *device);
