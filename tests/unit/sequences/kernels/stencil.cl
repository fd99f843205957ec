#define FUNCTION static inline
#define GLOBAL __global
#include "stencil.h"

__kernel void stencil(__global uint *a, __global uint *b, __global uint *c, __global uint *d,
                      uint code)
{
    run_item(a, b, c, d, code, get_global_id(0), get_global_id(1), get_global_id(2));
}

// The kernels below cannot be fused, which does not concern the one above.

__kernel void rotate_blocks(__global uint *data)
{
    __local uint tile[16];
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[(get_local_id(0) + 1) % 16];
}

#define MEET() barrier(CLK_GLOBAL_MEM_FENCE)

static void meet(void)
{
    MEET();
}

__kernel void meets(__global uint *data)
{
    meet();
    data[get_global_id(0)]++;
}
