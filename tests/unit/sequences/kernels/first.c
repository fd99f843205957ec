// first.c and second.c give the same names other meanings.
#include <stdint.h>

#define WEIGHT 3
#include "twin.h"

typedef unsigned amount;
enum { LIMIT = 48 };
const unsigned scale = WEIGHT;

unsigned work(unsigned value)
{
    return value * scale + BIAS;
}

int32_t twin(void *const *args, const anydsl_block_t *block)
{
    unsigned *to = *(unsigned **)args[0];
    const unsigned *from = *(unsigned **)args[1];
    for (uint32_t i = block->id[0] * block->size[0]; i < (block->id[0] + 1) * block->size[0]; i++) {
        if (i >= LIMIT)
            return 0;
        to[i] = work(from[i]) + *(amount *)args[2];
    }
    return 0;
}
