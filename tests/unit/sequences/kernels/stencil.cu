#define FUNCTION static __device__ inline
#define GLOBAL
#include "stencil.h"

#define INDEX(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

extern "C" __global__ void stencil(unsigned *a, unsigned *b, unsigned *c, unsigned *d,
                                   unsigned code)
{
    run_item(a, b, c, d, code, INDEX(x), INDEX(y), INDEX(z));
}

// The kernels below cannot be fused, which does not concern the one above.

extern "C" __global__ void rotate_blocks(unsigned *data)
{
    __shared__ unsigned tile[16];
    tile[threadIdx.x] = data[INDEX(x)];
    __syncthreads();
    data[INDEX(x)] = tile[(threadIdx.x + 1) % 16];
}

#define MEET() __syncthreads()

static __device__ void meet()
{
    MEET();
}

extern "C" __global__ void meets(unsigned *data)
{
    meet();
    data[INDEX(x)]++;
}

__device__ unsigned tally[64];

extern "C" __global__ void remembers(unsigned *data)
{
    data[INDEX(x)] += ++tally[INDEX(x)];
}
