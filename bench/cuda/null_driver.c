// A driver that does nothing: every function that the runtime loads succeeds at once.
#include "platforms/cuda/driver.h"

#define SUCCEED(name, suffix, version, optional)                                                   \
    __attribute__((weak)) CUresult succeed_##name(void) __asm__("cu" #name suffix);                \
    CUresult succeed_##name(void)                                                                  \
    {                                                                                              \
        return CUDA_SUCCESS;                                                                       \
    }
CUDA_FUNCTIONS(SUCCEED)
