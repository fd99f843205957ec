#include <cuda_fp16.h>

struct Large {
    unsigned items[2000];
};

extern "C" {

__global__ void halve(unsigned *data)
{
    data[threadIdx.x] = (unsigned)__half2float(__hmul(__float2half(data[threadIdx.x]), 0.5f));
}

// Passes each item through both ends of `words` of dynamic shared memory, and some static.
__global__ void deep_shared(unsigned *data, unsigned words)
{
    extern __shared__ unsigned dynamic[];
    __shared__ unsigned fixed[256];
    unsigned item = threadIdx.x, mirror = blockDim.x - 1 - item;
    dynamic[words - 1 - item] = data[item];
    fixed[item] = 1;
    __syncthreads();
    dynamic[item] = dynamic[words - 1 - mirror] + fixed[mirror];
    __syncthreads();
    data[item] = dynamic[mirror];
}

__global__ void large(unsigned *data, Large large)
{
    data[threadIdx.x] += large.items[1999];
}

__global__ void give_up(unsigned *data)
{
    __trap();
}

__device__ __noinline__ unsigned table(unsigned index)
{
    static const unsigned steps[] = {3, 3, 3, 3, 9};
    return steps[index % 4];
}

__global__ void call(unsigned *data)
{
    data[threadIdx.x] += table(data[threadIdx.x]);
}

}
