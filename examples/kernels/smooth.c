// One step for the rows from `first` on. `halo` is the row above the `rows` own, and the row below.
#include <stdint.h>

int32_t smooth(void *const *args, const anydsl_block_t *block)
{
    const uint32_t *in = *(uint32_t **)args[0], *halo = *(uint32_t **)args[1];
    uint32_t *out = *(uint32_t **)args[2];
    uint32_t row = *(uint32_t *)args[3] + block->id[1], rows = *(uint32_t *)args[4];

    uint32_t width = block->count[0] * block->size[0], first_x = block->id[0] * block->size[0];
    const uint32_t *own = in + row * width;
    const uint32_t *above = row == 0 ? halo : own - width;
    const uint32_t *below = row == rows - 1 ? halo + width : own + width;
    for (uint32_t x = first_x; x < first_x + block->size[0]; x++)
        out[row * width + x] = (above[x] + 2 * own[x] + below[x]) / 4;
    return 0;
}
