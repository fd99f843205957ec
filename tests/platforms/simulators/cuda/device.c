// Devices, their primary contexts, and each thread's stack of contexts.
#include "platforms/simulators/cuda/state.h"

#include <stdio.h>

enum { MAX_DEPTH = 4 };

static _Thread_local struct {
    int depth;
    int8_t devices[MAX_DEPTH];
} stack __attribute__((tls_model("initial-exec")));

static CUresult check_device(CUdevice device)
{
    return device >= 0 && device < driver.device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER_DRIVER();
    *count = driver.device_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER_DRIVER();
    *device = ordinal;
    return check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    ENTER_DRIVER();
    snprintf(name, (size_t)length, "Simulated GPU %d", device);
    return check_device(device);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    ENTER_DRIVER();
    *bytes = driver.memory_bytes;
    return check_device(device);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ENTER_DRIVER();
    REQUIRE(check_device(device));
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = MAX_BLOCK_ITEMS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = MAX_BLOCK_ITEMS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = MAX_BLOCK_ITEMS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = MAX_BLOCK_DEPTH,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = UINT16_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = UINT16_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = USUAL_SHARED_BYTES,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = MAX_SHARED_BYTES,
        [CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY] = 1,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = driver.contexts[device].architecture / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = driver.contexts[device].architecture % 10,
    };
    if (attribute >= CU_DEVICE_ATTRIBUTE_MAX ||
        (values[attribute] == 0 && attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "device attribute %d", attribute);
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice device)
{
    ENTER_DRIVER();
    REQUIRE(check_device(device));
    driver.contexts[device].retains++;
    *handle = (CUcontext)&driver.contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    ENTER_DRIVER();
    REQUIRE(check_device(device));
    struct context *context = &driver.contexts[device];
    const struct sim_cuda_census *left = &context->census;
    if (context->retains == 0)
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "context", "it is released too often");
    if (--context->retains == 0 && (left->streams || left->events || left->allocations))
        sim_violation("leak", "a context ends with %u streams, %u events and %u allocations",
                      left->streams, left->events, left->allocations);
    return CUDA_SUCCESS;
}

CUresult context_of(CUcontext handle, struct context **context)
{
    for (int i = 0; i < driver.device_count; i++) {
        *context = &driver.contexts[i];
        if ((CUcontext)*context == handle && (*context)->retains > 0)
            return CUDA_SUCCESS;
    }
    return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "context", "%p is no live context", (void *)handle);
}

static CUcontext top(void)
{
    return stack.depth > 0 ? (CUcontext)&driver.contexts[stack.devices[stack.depth - 1]] : NULL;
}

CUresult context_current(const char *function, struct context **context)
{
    if (!top())
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "context", "%s with none current", function);
    REQUIRE(context_of(top(), context));
    return (*context)->error;
}

void context_fail(struct context *context, CUresult error)
{
    if (!context->failed)
        context->error = error;
    context->failed = true;
}

CUresult cuCtxPushCurrent(CUcontext handle)
{
    ENTER_DRIVER();
    struct context *context = NULL;
    REQUIRE(context_of(handle, &context));
    if (stack.depth == MAX_DEPTH)
        return REFUSE(CUDA_ERROR_OUT_OF_MEMORY, "leak", "contexts are pushed and not popped");
    stack.devices[stack.depth++] = (int8_t)context->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *handle)
{
    ENTER_DRIVER();
    if (!top())
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "context", "there is none to pop");
    if (handle)
        *handle = top();
    stack.depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *handle)
{
    ENTER_DRIVER();
    *handle = top();
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER_SYNCHRONIZATION();
    return context_drain(context);
}

CUresult cuDeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer)
{
    ENTER_DRIVER();
    REQUIRE(check_device(device));
    *possible = device != peer && sim_setting("SIM_CUDA_PEERS", 1);
    return check_device(peer);
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags)
{
    ENTER_CONTEXT();
    struct context *peer = NULL;
    REQUIRE(context_of(handle, &peer));
    if (flags != 0 || peer == context || !sim_setting("SIM_CUDA_PEERS", 1))
        return REFUSE(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "peer", "this access is impossible");
    if (context->peers >> peer->device & 1)
        return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    context->peers |= 1U << peer->device;
    memory_grant(peer, context->device);
    return CUDA_SUCCESS;
}
