#include "os/libc.h"

#include <locale.h>
#include <stdio_ext.h>

bool os_is_shortage(int error)
{
    return error == ENOMEM || error == ENOSPC || error == EDQUOT || error == EMFILE ||
           error == ENFILE || error == EIO;
}

size_t os_output_pending(void)
{
    return __fpending(stdout);
}

int os_print_real(double value)
{
    // glibc hands out a static object for "C", and `uselocale` concerns this thread alone.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return ENOMEM;
    locale_t callers = uselocale(plain);
    printf("%g", value);
    uselocale(callers);
    freelocale(plain);
    return 0;
}
