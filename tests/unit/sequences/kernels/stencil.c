#include <stdint.h>

#define FUNCTION static inline
#define GLOBAL
#include "stencil.h"

int32_t stencil(void *const *args, const anydsl_block_t *block)
{
    const uint32_t *id = block->id;
    const uint32_t *size = block->size;
    for (uint32_t k = id[2] * size[2]; k < (id[2] + 1) * size[2]; k++)
        for (uint32_t j = id[1] * size[1]; j < (id[1] + 1) * size[1]; j++)
            for (uint32_t i = id[0] * size[0]; i < (id[0] + 1) * size[0]; i++)
                run_item(*(unsigned **)args[0], *(unsigned **)args[1], *(unsigned **)args[2],
                         *(unsigned **)args[3], *(unsigned *)args[4], i, j, k);
    return 0;
}
