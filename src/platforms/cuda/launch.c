#include "platforms/cuda/launch.h"

#include "platforms/cuda/module.h"
#include "platforms/cuda/queue.h"

static anydsl_status_t launch_on(CUstream stream, const struct launch *launch)
{
    CUfunction function = NULL;
    TRY(cuda_prepare_function(launch, &function));
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;
    return CU(LaunchKernel, function, grid[0] / block[0], grid[1] / block[1], grid[2] / block[2],
              block[0], block[1], block[2], launch->shared_bytes, stream, launch->values, NULL);
}

static anydsl_status_t launch_opencl_c(struct cuda_queue *queue, const struct signature *signature,
                                       struct launch launch)
{
    if (cuda_adapt_launch(signature, &launch))
        TRY(CAPTURE_SAFE(cuda_upload_structs(signature, queue->stream, &queue->structs, &launch)));
    return launch_on(queue->stream, &launch);
}

anydsl_status_t cuda_launch(void *handle, const struct launch *launch)
{
    struct cuda_queue *queue = handle;
    const struct signature *signature = cuda_opencl_c_signature(launch);
    TRY(cuda_enter(queue->device));
    return cuda_leave(signature ? launch_opencl_c(queue, signature, *launch)
                                : launch_on(queue->stream, launch));
}
