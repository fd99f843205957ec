extern "C" __global__ void greet(unsigned *data, unsigned traps)
{
    if (threadIdx.x == 5)
        printf("%s %u of %ld is %.1f%%\n", "item", data[5], 200L, 2.5);
    __syncthreads();
    if (traps)
        __trap();
}
