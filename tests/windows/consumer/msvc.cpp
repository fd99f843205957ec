// Every public header, as C and as C++, after the macros of <windows.h> that take common words.
#define min(a, b) (a < b ? a : b)
#define max(a, b) (a > b ? a : b)
#define near
#define far
#define small char
#define interface struct

#define ANYDSL_JIT_ARTIC "C:/artic.exe"
#include <anydsl_jit.h>
#include <anydsl_runtime.h>

#ifdef __cplusplus
#include <anydsl_runtime.hpp>

template class anydsl::Array<float>;
#endif

int start(void)
{
    static char unit[] = " host\n";
    anydsl_print_i32(anydsl_device_count(ANYDSL_HOST));
    anydsl_print_string(unit);
    anydsl_print_flush();
    return 0;
}
