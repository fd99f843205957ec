// The kernel that the CUDA rows launch: `add(data, factor, addend)` adds the product to `*data`.
#pragma once

#include <anydsl_runtime.h>

static const char kernel_ptx[] =
    ".version 7.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry add(.param .u64 a, .param .u32 b, .param .u32 c)\n"
    "{\n"
    "    .reg .b64 %data;\n"
    "    .reg .b32 %factor, %addend, %sum;\n"
    "    ld.param.u64 %data, [a];\n"
    "    ld.param.u32 %factor, [b];\n"
    "    ld.param.u32 %addend, [c];\n"
    "    ld.u32 %sum, [%data];\n"
    "    mad.lo.u32 %sum, %factor, %addend, %sum;\n"
    "    st.u32 [%data], %sum;\n"
    "    ret;\n"
    "}\n";

#define KERNEL_FILE "add.ptx"

/// Launches it on one item, as AnyDSL's compiler would, to add 1.
static inline void launch_add(int32_t dev, void *data)
{
    static const uint32_t one[] = {1, 1, 1};
    static const uint32_t sizes[] = {sizeof data, sizeof(uint32_t), sizeof(uint32_t)};
    static const uint8_t kinds[] = {ANYDSL_ARG_POINTER, ANYDSL_ARG_VALUE, ANYDSL_ARG_VALUE};
    uint32_t value = 1;
    anydsl_launch_kernel(dev, KERNEL_FILE, "add", one, one, (void *[]){&data, &value, &value},
                         sizes, sizes, sizes, kinds, 3);
}
