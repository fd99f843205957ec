// Reads a released block, for a memory checker to report. A pool that handed the block out again
// would hide that.
#include <anydsl_runtime.h>

int main(void)
{
    enum { SIZE = 100 };
    char *released = anydsl_alloc(ANYDSL_HOST, SIZE);
    anydsl_release(ANYDSL_HOST, released);
    char *next = anydsl_alloc(ANYDSL_HOST, SIZE);
    *next = 0;
    return *(volatile char *)released;
}
