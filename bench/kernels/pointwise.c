#include <stdint.h>

int32_t advance(void *const *args, const anydsl_block_t *block)
{
    float *data = *(float **)args[0] + (uint64_t)block->id[0] * block->size[0];
    for (uint32_t i = 0, count = block->size[0]; i < count; i++)
        data[i] += 1;
    return 0;
}

int32_t advance_from(void *const *args, const anydsl_block_t *block)
{
    const uint64_t first = (uint64_t)block->id[0] * block->size[0];
    float *restrict to = *(float **)args[0] + first;
    const float *restrict from = *(float **)args[1] + first;
    for (uint32_t i = 0, count = block->size[0]; i < count; i++)
        to[i] = from[i] + 1;
    return 0;
}
