// The CUDA Driver API, loaded at run time.
#pragma once

#include "base/error.h"

#include <cudaTypedefs.h>

#if CUDA_VERSION < 12040
typedef CUresult (*PFN_cuFuncGetParamInfo_v12040)(CUfunction, size_t, size_t *, size_t *);
#endif

// X(name, the exported symbol's suffix, its ABI version, optional). cuda.h maps plain names to the
// newest ABI, which older drivers lack, and a symbol without its suffix is the 32-bit one.
#define CUDA_FUNCTIONS(X)                                                                          \
    X(Init, "", 2000, false)                                                                       \
    X(DriverGetVersion, "", 2020, false)                                                           \
    X(GetErrorName, "", 6000, false)                                                               \
    X(GetErrorString, "", 6000, false)                                                             \
    X(DeviceGetCount, "", 2000, false)                                                             \
    X(DeviceGet, "", 2000, false)                                                                  \
    X(DeviceGetName, "", 2000, false)                                                              \
    X(DeviceGetAttribute, "", 2000, false)                                                         \
    X(DeviceTotalMem, "_v2", 3020, false)                                                          \
    X(DeviceCanAccessPeer, "", 4000, false)                                                        \
    X(DevicePrimaryCtxRetain, "", 7000, false)                                                     \
    X(CtxPushCurrent, "_v2", 4000, false)                                                          \
    X(CtxPopCurrent, "_v2", 4000, false)                                                           \
    X(CtxEnablePeerAccess, "", 4000, false)                                                        \
    X(CtxSynchronize, "", 2000, false)                                                             \
    X(MemAlloc, "_v2", 3020, false)                                                                \
    X(MemAllocManaged, "", 6000, false)                                                            \
    X(MemFree, "_v2", 3020, false)                                                                 \
    X(MemHostAlloc, "", 2020, false)                                                               \
    X(MemFreeHost, "", 2000, false)                                                                \
    X(MemHostGetDevicePointer, "_v2", 3020, false)                                                 \
    X(PointerGetAttributes, "", 7000, false)                                                       \
    X(MemcpyAsync, "", 4000, false)                                                                \
    X(MemcpyPeerAsync, "", 4000, false)                                                            \
    X(Memcpy3DAsync, "_v2", 3020, false)                                                           \
    X(Memcpy3DPeerAsync, "", 4000, false)                                                          \
    X(MemsetD8Async, "", 3020, false)                                                              \
    X(MemsetD16Async, "", 3020, false)                                                             \
    X(MemsetD32Async, "", 3020, false)                                                             \
    X(MemsetD2D32Async, "", 3020, false)                                                           \
    X(ModuleLoadDataEx, "", 2010, false)                                                           \
    X(ModuleUnload, "", 2000, false)                                                               \
    X(ModuleGetGlobal, "_v2", 3020, false)                                                         \
    X(OccupancyMaxPotentialBlockSize, "", 6050, false)                                             \
    X(ModuleGetFunction, "", 2000, false)                                                          \
    X(FuncGetAttribute, "", 2020, false)                                                           \
    X(FuncSetAttribute, "", 9000, false)                                                           \
    X(FuncGetParamInfo, "", 12040, true)                                                           \
    X(LaunchKernel, "", 4000, false)                                                               \
    X(GraphCreate, "", 10000, false)                                                               \
    X(GraphAddKernelNode, "", 10000, false)                                                        \
    X(GraphAddMemcpyNode, "", 10000, false)                                                        \
    X(GraphAddMemsetNode, "", 10000, false)                                                        \
    X(GraphInstantiateWithFlags, "", 11040, true)                                                  \
    X(GraphExecKernelNodeSetParams, "", 10010, false)                                              \
    X(GraphLaunch, "", 10000, false)                                                               \
    X(GraphDestroy, "", 10000, false)                                                              \
    X(GraphExecDestroy, "", 10000, false)                                                          \
    X(StreamCreate, "", 2000, false)                                                               \
    X(StreamDestroy, "_v2", 4000, false)                                                           \
    X(StreamGetCtx, "", 9020, false)                                                               \
    X(StreamIsCapturing, "", 10000, false)                                                         \
    X(StreamQuery, "", 2000, false)                                                                \
    X(StreamSynchronize, "", 2000, false)                                                          \
    X(StreamWaitEvent, "", 3020, false)                                                            \
    X(ThreadExchangeStreamCaptureMode, "", 10010, false)                                           \
    X(EventCreate, "", 2000, false)                                                                \
    X(EventDestroy, "_v2", 4000, false)                                                            \
    X(EventRecord, "", 2000, false)                                                                \
    X(EventQuery, "", 2000, false)                                                                 \
    X(EventSynchronize, "", 2000, false)                                                           \
    X(EventElapsedTime, "", 2000, false)

#define CUDA_POINTER(name, suffix, version, optional) PFN_cu##name##_v##version name;
struct cuda_driver {
    CUDA_FUNCTIONS(CUDA_POINTER)
};

extern __attribute__((visibility("hidden"))) struct cuda_driver cu;

/// Loads and initializes the driver. Called once.
anydsl_status_t cuda_driver_start(void);

/// The driver's CUDA release, such as 12 and 4. Zeros until it has started.
int cuda_driver_major(void);
int cuda_driver_minor(void);

__attribute__((cold)) anydsl_status_t cuda_fail(CUresult result, const char *function);

static inline anydsl_status_t cuda_check(CUresult result, const char *function)
{
    return result == CUDA_SUCCESS ? ANYDSL_OK : cuda_fail(result, function);
}

/// Calls the driver's function cuNAME, and gives its result as a status with a message.
#define CU(name, ...) cuda_check(cu.name(__VA_ARGS__), "cu" #name)

/// For a call that may allocate, load or wait. While another library captures a graph, on any
/// stream of any thread, the driver would refuse such a call and spoil the capture.
#define CAPTURE_SAFE(call)                                                                         \
    __extension__({                                                                                \
        CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;                                 \
        const bool relaxed = cu.ThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;            \
        __auto_type outcome = (call);                                                              \
        if (relaxed)                                                                               \
            cu.ThreadExchangeStreamCaptureMode(&mode);                                             \
        outcome;                                                                                   \
    })
