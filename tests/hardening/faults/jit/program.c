// What the stand-in for clang makes of any source. It writes the module's name over the zeros.
#include <stdint.h>

const char *kernel_file(void)
{
    static char name[] = "jit_00000000000000000000000000000000.cl";
    return name;
}

int32_t answer(void)
{
    static int32_t calls;
    return ++calls;
}
