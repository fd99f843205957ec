// Queues are CUDA streams.
#pragma once

#include "platforms/cuda/device.h"
#include "platforms/cuda/opencl_c_launch.h"

/// Only launches change it after it is opened, and only its `structs`.
struct cuda_queue {
    struct cuda_device *device;
    CUstream stream;
    bool wrapped;
    struct cuda_struct_buffer structs;
};

anydsl_status_t cuda_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **out);
void cuda_queue_close(void *handle);
anydsl_status_t cuda_queue_finish(void *handle);
bool cuda_queue_is_idle(void *handle);
void cuda_queue_native(void *handle, anydsl_native_t *native);
anydsl_status_t cuda_queue_wait(void *handle, void *mark);
anydsl_status_t cuda_queue_mark(void *handle, void **mark);
