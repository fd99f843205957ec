#include <stdint.h>

#define KERNEL(name, value)                                                                        \
    int32_t name(void *const *args, const anydsl_block_t *block)                                   \
    {                                                                                              \
        float *restrict out = *(float **)args[0];                                                  \
        const float *restrict in = *(float **)args[1];                                             \
        const int n = *(int *)args[2], j = block->id[1], first = block->id[0] * block->size[0];    \
        for (int i = first, p = j * n + i, end = i + block->size[0]; i < end; i++, p++)            \
            out[p] = value;                                                                        \
        return 0;                                                                                  \
    }
#include "chains.h"
