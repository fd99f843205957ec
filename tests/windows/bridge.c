// A DLL that passes each of FUNCTIONS on to the Linux library at LIBRARY. All their parameters are
// integers or pointers, and none has more than these.
#include "bridge.h"

#include <windows.h>

enum { LINUX_RTLD_NOW = 2 };

typedef uintptr_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l

#define X(name)                                                                                    \
    __declspec(dllexport) word name(PARAMETERS)                                                    \
    {                                                                                              \
        static __attribute__((sysv_abi)) word (*function)(PARAMETERS);                             \
        if (!function)                                                                             \
            function = LINUX_LOADER->find(LINUX_LOADER->open(LIBRARY, LINUX_RTLD_NOW), #name);     \
        return function(a, b, c, d, e, f, g, h, i, j, k, l);                                       \
    }

#include FUNCTIONS

/// Without the preloaded library, there is no such driver.
BOOL WINAPI DllMain(HINSTANCE module, DWORD event, void *reserved)
{
    (void)module, (void)event, (void)reserved;
    return !IsBadReadPtr(LINUX_LOADER, sizeof *LINUX_LOADER);
}
