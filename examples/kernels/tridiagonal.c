// The Thomas algorithm, with one system per column. Level k of column i is at k * columns + i.
#include <stddef.h>
#include <stdint.h>

#define ARGUMENT(type, index) (*(type *)args[index])

int32_t eliminate(void *const *args, const anydsl_block_t *block)
{
    const size_t width = block->size[0], columns = width * block->count[0];
    const size_t first = block->id[0] * width;
    const uint32_t levels = ARGUMENT(uint32_t, 0);
    float *restrict x = ARGUMENT(float *, 1) + first;
    float *restrict factor = ARGUMENT(float *, 2) + first;
    const float *lower = ARGUMENT(float *, 3) + first, *diagonal = ARGUMENT(float *, 4) + first;
    const float *upper = ARGUMENT(float *, 5) + first, *right = ARGUMENT(float *, 6) + first;
    for (size_t at = 0; at < width; at++) {
        factor[at] = upper[at] / diagonal[at];
        x[at] = right[at] / diagonal[at];
    }
    for (size_t k = 1; k < levels; k++) {
#pragma GCC ivdep
        for (size_t at = k * columns; at < k * columns + width; at++) {
            const float scale = 1 / (diagonal[at] - lower[at] * factor[at - columns]);
            factor[at] = upper[at] * scale;
            x[at] = (right[at] - lower[at] * x[at - columns]) * scale;
        }
    }
    return 0;
}

int32_t substitute(void *const *args, const anydsl_block_t *block)
{
    const size_t width = block->size[0], columns = width * block->count[0];
    float *x = ARGUMENT(float *, 1) + block->id[0] * width;
    const float *factor = ARGUMENT(float *, 2) + block->id[0] * width;
    for (size_t k = ARGUMENT(uint32_t, 0) - 1; k-- > 0;)
        for (size_t at = k * columns; at < k * columns + width; at++)
            x[at] -= factor[at] * x[at + columns];
    return 0;
}

// The difference to the next column, or 0 in the last.
int32_t slope(void *const *args, const anydsl_block_t *block)
{
    const size_t width = block->size[0], columns = width * block->count[0];
    const float *x = ARGUMENT(float *, 1);
    float *out = ARGUMENT(float *, 2);
    for (size_t k = 0; k < ARGUMENT(uint32_t, 0); k++)
        for (size_t i = block->id[0] * width; i < (block->id[0] + 1) * width; i++)
            out[k * columns + i] =
                i + 1 < columns ? x[k * columns + i + 1] - x[k * columns + i] : 0;
    return 0;
}
