// A DLL that passes each of FUNCTIONS on to the Linux library at LIBRARY. All their parameters are
// integers or pointers, and none has more than these.
#include "bridge.h"

#include <stdbool.h>
#include <string.h>
#include <windows.h>

enum { LINUX_RTLD_NOW = 2 };

typedef uintptr_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l

typedef __attribute__((sysv_abi)) word linux_function(PARAMETERS);

static word call_libc(const char *name, word first, word second)
{
    __attribute__((sysv_abi)) word (*function)(word, word) = LINUX_LOADER->find(NULL, name);
    return function(first, second);
}

/// NVRTC looks for headers in the current folder, which Wine changes only for itself. It also needs
/// the link that under-wine makes.
static word compile_here(linux_function *compile, word program, word count, word options)
{
    static SRWLOCK lock;
    char *(*linux_path)(const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    AcquireSRWLockExclusive(&lock);
    const word before = call_libc("open", (word) ".", 0);
    call_libc("chdir", (word)linux_path(L"."), 0);
    const bool has_linked = (int)call_libc("symlink", (word) "/", (word) "Z:") == 0;
    const word result = compile(program, count, options, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    if (has_linked)
        call_libc("unlink", (word) "Z:", 0);
    call_libc("fchdir", before, 0);
    call_libc("close", before, 0);
    ReleaseSRWLockExclusive(&lock);
    return result;
}

#define X(name)                                                                                    \
    __declspec(dllexport) word name(PARAMETERS)                                                    \
    {                                                                                              \
        static linux_function *function;                                                           \
        if (!function)                                                                             \
            function = LINUX_LOADER->find(LINUX_LOADER->open(LIBRARY, LINUX_RTLD_NOW), #name);     \
        return strcmp(#name, "nvrtcCompileProgram") == 0                                           \
                   ? compile_here(function, a, b, c)                                               \
                   : function(a, b, c, d, e, f, g, h, i, j, k, l);                                 \
    }

#include FUNCTIONS

/// Without the preloaded library, there is no such driver.
BOOL WINAPI DllMain(HINSTANCE module, DWORD event, void *reserved)
{
    (void)module, (void)event, (void)reserved;
    return !IsBadReadPtr(LINUX_LOADER, sizeof *LINUX_LOADER);
}
