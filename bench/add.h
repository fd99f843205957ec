// The kernel that the GPU rows launch: `add(data, factor, addend)` adds the product to `*data`.
#pragma once

#include <anydsl_runtime.h>

/// Launches it on one item, as AnyDSL's compiler would, to add 1.
static inline void launch_add(int32_t dev, const char *file, void *data)
{
    static const uint32_t one[] = {1, 1, 1};
    static const uint32_t sizes[] = {sizeof data, sizeof(uint32_t), sizeof(uint32_t)};
    static const uint8_t kinds[] = {ANYDSL_ARG_POINTER, ANYDSL_ARG_VALUE, ANYDSL_ARG_VALUE};
    uint32_t value = 1;
    anydsl_launch_kernel(dev, file, "add", one, one, (void *[]){&data, &value, &value}, sizes,
                         sizes, sizes, kinds, 3);
}
