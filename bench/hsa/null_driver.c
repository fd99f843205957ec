// A ROCr that does nothing: every function that the runtime loads gives 0 at once. That is success,
// and the value of a completed signal.
#include "platforms/hsa/driver.h"

#define SUCCEED(name)                                                                              \
    __attribute__((weak)) uint64_t succeed_##name(void) __asm__("hsa_" #name);                     \
    uint64_t succeed_##name(void)                                                                  \
    {                                                                                              \
        return 0;                                                                                  \
    }
ROCR_FUNCTIONS(SUCCEED)
