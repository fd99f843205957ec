// Symbols that the real driver exports and that nobody must call here. This file cannot include
// cuda.h, whose macros would rename them.
#include "platforms/simulators/common/sim.h"

enum { ERROR_NOT_SUPPORTED = 801 };

#define REFUSED(name, rule)                                                                        \
    __attribute__((visibility("default"))) int name(void)                                          \
    {                                                                                              \
        sim_violation(rule, "%s is called", #name);                                                \
        return ERROR_NOT_SUPPORTED;                                                                \
    }

// What dlsym finds under a plain name: the ABIs from before CUDA 4, with 32-bit sizes.
REFUSED(cuCtxPopCurrent, "old ABI")
REFUSED(cuCtxPushCurrent, "old ABI")
REFUSED(cuDevicePrimaryCtxRelease, "old ABI")
REFUSED(cuDeviceTotalMem, "old ABI")
REFUSED(cuEventDestroy, "old ABI")
REFUSED(cuMemAlloc, "old ABI")
REFUSED(cuMemFree, "old ABI")
REFUSED(cuMemHostGetDevicePointer, "old ABI")
REFUSED(cuMemcpy3DAsync, "old ABI")
REFUSED(cuMemcpyDtoD, "old ABI")
REFUSED(cuModuleGetGlobal, "old ABI")
REFUSED(cuStreamDestroy, "old ABI")

// Any other function is missing, so that its user fails to link or load.
REFUSED(cuCtxSetCurrent, "unimplemented")
REFUSED(cuGetExportTable, "unimplemented")
REFUSED(cuGetProcAddress, "unimplemented")
REFUSED(cuGetProcAddress_v2, "unimplemented")
