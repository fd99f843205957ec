// C = A B for n x n matrices. Each work item computes `tile_y` items of a column of C.
//
// `flaw` makes the variants that a tuner must not fall for. On a GPU, leave out 3 and 4: they can
// upset its driver and the display.
#if flaw == 2
#error this variant does not build
#endif

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n)
{
    const int terms = flaw == 1 ? 1 : n; // Fast and wrong.
#if flaw == 3
    *(volatile __global float *)(size_t)n = 0;
#elif flaw == 4
    for (volatile __global float *item = c; *item >= 0;)
        continue;
#endif

    const int x = get_global_id(0);
    const int top = get_global_id(1) * tile_y;
    float sums[tile_y] = {0};
    for (int k = 0; k < terms; k++)
        for (int y = 0; y < tile_y; y++)
            sums[y] += a[(top + y) * n + k] * b[k * n + x];
    for (int y = 0; y < tile_y; y++)
        c[(top + y) * n + x] = sums[y];
}
