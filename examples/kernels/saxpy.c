// A CPU kernel is called once per block, and `args[i]` points at argument i.
#include <stdint.h>

int32_t saxpy(void *const *args, const anydsl_block_t *block)
{
    float a = *(float *)args[0];
    const float *x = *(float **)args[1];
    float *y = *(float **)args[2];

    uint32_t first = block->id[0] * block->size[0];
    for (uint32_t i = first; i < first + block->size[0]; i++)
        y[i] += a * x[i];
    return 0;
}
