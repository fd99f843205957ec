#include "core/work/launch_defaults.h"

#include "core/device/device.h"

// A grid is cut into at least this many blocks if it can be, so that it fills the device.
enum { FEWEST_BLOCKS = 64 };

/// The largest divisor of `size` up to `limit` that is a multiple of `step`, or 0.
static uint32_t largest_divisor(uint32_t size, uint32_t limit, uint32_t step)
{
    uint32_t divisor = size % step == 0 ? (uint32_t)min_u64(size, limit) / step * step : 0;
    while (divisor > 0 && size % divisor != 0)
        divisor -= step;
    return divisor;
}

static void choose_block(const struct kernel *kernel, const uint32_t grid[3], uint32_t block[3])
{
    const struct kernel_info *info = &kernel->info;
    if (info->required_block[0] != 0) {
        memcpy(block, info->required_block, sizeof info->required_block);
        return;
    }
    const uint32_t multiple = (uint32_t)max_u64(info->block_multiple, 1);
    const uint64_t items = min_u64((uint64_t)grid[0] * grid[1], UINT32_MAX) * grid[2];
    uint32_t room =
        (uint32_t)min_u64(info->suggested_block_items, max_u64(items / FEWEST_BLOCKS, multiple));
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t limit = (uint32_t)min_u64(room, kernel->device->info->max_block[axis]);
        // Whole warps along x make neighbouring accesses, and leave no lane idle.
        block[axis] = axis == 0 ? largest_divisor(grid[axis], limit, multiple) : 0;
        if (block[axis] == 0)
            block[axis] = largest_divisor(grid[axis], limit, 1);
        room /= (uint32_t)max_u64(block[axis], 1);
    }
}

anydsl_status_t launch_add_defaults(const struct kernel *kernel, anydsl_launch_t *launch)
{
    if ((launch->block[0] | launch->block[1] | launch->block[2]) == 0)
        choose_block(kernel, launch->grid, launch->block);
    anydsl_args_t *args = &launch->args;
    if (args->count == 0 || (args->sizes && args->kinds))
        return ANYDSL_OK;
    if (!kernel->sizes)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "it does not declare the size of each parameter, so the arguments need `sizes` "
                    "and `kinds`");
    // A wrong count is refused before these are read.
    args->sizes = args->sizes ? args->sizes : kernel->sizes;
    args->kinds = args->kinds ? args->kinds : kernel->kinds;
    return ANYDSL_OK;
}
