// first.cu and second.cu give the same names other meanings.
#define WEIGHT 3
#include "twin.h"
#ifdef __HIP__
#include <hip/hip_fp16.h>
#else
#include <cuda_fp16.h>
#endif

typedef unsigned amount;
struct pair {
    unsigned value;
    amount added;
};
enum { LIMIT = 48 };
__constant__ unsigned scale = WEIGHT;

__device__ unsigned work(unsigned value)
{
    return value * scale + BIAS;
}

extern "C" __global__ void __launch_bounds__(16)
    twin(unsigned *__restrict__ to, const unsigned *__restrict__ from, amount added)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= LIMIT * sizeof(__half) / 2)
        return;
    pair both = {__ldg(from + i), added};
    to[i] = work(both.value) + both.added;
}
