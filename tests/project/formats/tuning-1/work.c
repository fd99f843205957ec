#include "scale.h"

#if variant == 2
#error "This variant does not build."
#endif

int work(void *const *args, const void *block)
{
    (void)block;
    **(float **)args[0] = variant == 3 ? 0 : SCALE;
    return variant == 4;
}
