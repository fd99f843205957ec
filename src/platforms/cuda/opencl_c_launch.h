// What a kernel from OpenCL C needs at its launch: shared memory for each `local` parameter, and
// device memory for a struct that it takes through a pointer.
#pragma once

#include "formats/signatures.h"
#include "platforms/cuda/device.h"
#include "platforms/platform.h"

/// A stream runs in order, so its launches share one. Starts zeroed.
struct cuda_struct_buffer {
    CUdeviceptr address;
    size_t size;
    void **values; // The latest launch's, and behind them the structs' addresses.
    uint32_t count;
};

/// Makes `shared_bytes` that of all the `local` parameters. True if `cuda_upload_structs` must
/// follow.
bool cuda_adapt_launch(const struct signature *signature, struct launch *launch);

/// Queues copies of the structs, and gives `launch` values that last until the next call. Needs the
/// context, and `CAPTURE_SAFE`.
anydsl_status_t cuda_upload_structs(const struct signature *signature, CUstream stream,
                                    struct cuda_struct_buffer *buffer, struct launch *launch);

/// The stream is idle.
void cuda_struct_buffer_free(struct cuda_struct_buffer *buffer, struct cuda_device *device);
