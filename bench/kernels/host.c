#include <stdint.h>

int32_t add(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    **(uint32_t *const *)args[0] += *(const uint32_t *)args[1] * *(const uint32_t *)args[2];
    return 0;
}

int32_t saxpy(void *const *args, const anydsl_block_t *block)
{
    uint64_t first = (uint64_t)block->id[0] * block->size[0];
    const float a = *(const float *)args[0];
    const float *restrict x = *(const float *const *)args[1] + first;
    float *restrict y = *(float *const *)args[2] + first;
    for (uint32_t i = 0, count = block->size[0]; i < count; i++)
        y[i] = a * x[i] + y[i];
    return 0;
}
