// The kernel of add.h for HSA.
#pragma once

#include "add.h"

static const char kernel_source[] =
    "define amdgpu_kernel void @add(ptr addrspace(1) %data, i32 %factor, i32 %addend) {\n"
    "  %old = load i32, ptr addrspace(1) %data\n"
    "  %product = mul i32 %factor, %addend\n"
    "  %new = add i32 %old, %product\n"
    "  store i32 %new, ptr addrspace(1) %data\n"
    "  ret void\n"
    "}\n";

#define KERNEL_FILE "add.amdgpu"

enum { GPU = ANYDSL_DEVICE(ANYDSL_HSA, 1) };
