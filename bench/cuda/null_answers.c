// The few answers that the runtime needs of the driver that does nothing.
#include <cuda.h>

enum { EVERY_LIMIT = 1024, ADDRESS = 0x10000 };

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    (void)attribute, (void)device;
    *value = EVERY_LIMIT;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    (void)size;
    *address = ADDRESS;
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    (void)flags;
    *event = (CUevent)ADDRESS;
    return CUDA_SUCCESS;
}
