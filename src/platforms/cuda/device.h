// A GPU and its primary context, which is shared with every other CUDA library in the process.
#pragma once

#include "platforms/cuda/driver.h"
#include "platforms/platform.h"

/// Does not change after `cuda_open`, but for the last three fields, which are private to this
/// file.
struct cuda_device {
    CUdevice handle;
    CUcontext context;
    uint32_t index;
    uint32_t max_shared_bytes;

    atomic_bool prints; // A module that calls printf has been loaded.

    // By the peer's index.
    atomic_bool tried_peer[MAX_DEVICES_PER_PLATFORM];    // A copy has asked for access to it.
    atomic_bool accesses_peer[MAX_DEVICES_PER_PLATFORM]; // A launch has got that access.
};

anydsl_status_t cuda_probe(uint32_t *count);
anydsl_status_t cuda_describe(uint32_t index, struct device_info *info);
anydsl_status_t cuda_count_units(uint32_t index, struct units *units);
anydsl_status_t cuda_open(uint32_t index, void **out);
bool cuda_reaches(void *handle, void *other);
anydsl_status_t cuda_share(void *handle, void *other, const struct memory *memory);

static inline void cuda_expect_printing(struct cuda_device *device)
{
    device->prints = true;
}

static inline bool cuda_prints(const struct cuda_device *device)
{
    return device->prints;
}

/// Passes on the `status` of a cu*Synchronize, which has given kernels' text to the C library.
anydsl_status_t cuda_flush_printed(const struct cuda_device *device, anydsl_status_t status);

/// Makes the device's context current until `cuda_leave`, which gives the thread its own back.
static inline anydsl_status_t cuda_enter(const struct cuda_device *device)
{
    return CU(CtxPushCurrent, device->context);
}

/// Passes `status` on, so that `return cuda_leave(work())` ends a function.
static inline anydsl_status_t cuda_leave(anydsl_status_t status)
{
    // Nobody waits for a lost device, so this is the last chance to flush its kernels' printf.
    if (status == ANYDSL_DEVICE_LOST)
        cu.CtxSynchronize();
    CUcontext popped;
    cu.CtxPopCurrent(&popped);
    return status;
}

/// Gives the status of `call`, made `CAPTURE_SAFE` in the device's context. Only launches, marks
/// and waits do without it, to save two calls of the driver.
#define IN_CONTEXT(device, call)                                                                   \
    __extension__({                                                                                \
        const anydsl_status_t entered = cuda_enter(device);                                        \
        entered == ANYDSL_OK ? cuda_leave(CAPTURE_SAFE(call)) : entered;                           \
    })
