// The kernel of add.h for CUDA.
#pragma once

#include "add.h"

static const char kernel_source[] =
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

enum { GPU = ANYDSL_DEVICE(ANYDSL_CUDA, 0) };
