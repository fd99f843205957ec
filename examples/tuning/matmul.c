// C = A B for n x n matrices. Each block computes a tile of C, `tile_k` steps of the sum at a time.
//
// `flaw` makes the variants that a tuner must not fall for.
#include <signal.h>

#if flaw == 2
#error this variant does not build
#endif

int32_t matmul(void *const *args, const anydsl_block_t *block)
{
    float *restrict c = *(float **)args[0];
    const float *a = *(float **)args[1];
    const float *b = *(float **)args[2];
    const int n = *(int *)args[3];
    const int terms = flaw == 1 ? tile_k : n; // Fast and wrong.
    if (flaw == 3)
        raise(SIGSEGV);
    for (volatile int hangs = flaw == 4; hangs;)
        continue;

    const int left = block->id[0] * block_size_x;
    const int top = block->id[1] * block_size_y;
    float sums[block_size_y][block_size_x] = {0};
    for (int start = 0; start < terms; start += tile_k)
        for (int y = 0; y < block_size_y; y++)
            for (int k = start; k < start + tile_k; k++)
                for (int x = 0; x < block_size_x; x++)
                    sums[y][x] += a[(top + y) * n + k] * b[k * n + left + x];
    for (int y = 0; y < block_size_y; y++)
        for (int x = 0; x < block_size_x; x++)
            c[(top + y) * n + left + x] = sums[y][x];
    return 0;
}
