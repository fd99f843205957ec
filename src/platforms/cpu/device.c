#include "base/numbers.h"
#include "platforms/cpu/cpu.h"

#include <sys/sysinfo.h>

#define MAX_SHARED_BYTES (256 * MIB)

anydsl_status_t cpu_probe(uint32_t *count)
{
    *count = 1;
    return ANYDSL_OK;
}

anydsl_status_t cpu_describe(uint32_t index, struct device_info *info)
{
    (void)index;
    info->features = FEATURE_UNIFIED | FEATURE_FP64;
    for (int axis = 0; axis < 3; axis++)
        info->max_block[axis] = info->max_blocks[axis] = UINT32_MAX;
    info->max_block_items = UINT32_MAX;
    info->max_shared_bytes = MAX_SHARED_BYTES;
    struct sysinfo system;
    if (sysinfo(&system) == 0)
        info->memory_bytes = (uint64_t)system.totalram * system.mem_unit;
    return ANYDSL_OK;
}

anydsl_status_t cpu_open(uint32_t index, void **device)
{
    (void)index;
    *device = NULL;
    return ANYDSL_OK;
}
