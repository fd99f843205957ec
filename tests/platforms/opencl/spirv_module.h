// The declarations of a SPIR-V module, which is all that the runtime reads of one. The shim has the
// driver build OpenCL C in its place.
#pragma once

#include <stdint.h>

#define SPIRV(opcode, ...)                                                                         \
    (sizeof((uint32_t[]){0, __VA_ARGS__}) / sizeof(uint32_t)) << 16 | (opcode), __VA_ARGS__
#define SPIRV_TEXT(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

// The kernels are `affine(global uint *, uint, uint)` and
// `mixed(global uint *, global struct pair *, local uint *, struct pair, uint3)`.
// clang-format off
static const uint32_t spirv_module[] = {
    // The magic number, version 1.0, and bytes that a reader of text would change or stop at.
    0x07230203, 0x00010000, 0x0a0d0a0d, 15, 0,
    SPIRV(15, 6, 1, SPIRV_TEXT('a', 'f', 'f', 'i'), SPIRV_TEXT('n', 'e', 0, 0)), // OpEntryPoint
    SPIRV(15, 6, 2, SPIRV_TEXT('m', 'i', 'x', 'e'), SPIRV_TEXT('d', 0, 0, 0)),
    SPIRV(5, 13, 'd'),                 // OpName
    SPIRV(5, 14, 'p'),
    SPIRV(71, 14, 38, 6),              // NoWrite
    SPIRV(19, 3),                      // void
    SPIRV(21, 12, 32, 0),              // uint
    SPIRV(23, 4, 12, 3),               // uint3
    SPIRV(30, 5, 12, 12),              // struct pair
    SPIRV(32, 6, 5, 12),               // global uint *
    SPIRV(32, 7, 5, 5),                // global struct pair *
    SPIRV(32, 8, 4, 12),               // local uint *
    SPIRV(32, 9, 7, 5),                // struct pair, by value
    SPIRV(33, 10, 3, 6, 12, 12),       // The type of `affine`,
    SPIRV(33, 11, 3, 6, 7, 8, 9, 4),   // and of `mixed`.
    SPIRV(54, 3, 1, 0, 10),            // OpFunction
    SPIRV(54, 3, 2, 0, 11),
    SPIRV(55, 6, 13),                  // The first two parameters.
    SPIRV(55, 7, 14),
};
// clang-format on
