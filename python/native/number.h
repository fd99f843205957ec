// Python's numbers as C's. A float is rounded, and no other value changes.
#pragma once

#include "library.h"

union number {
    uint64_t u64;
    uint32_t u32;
    uint16_t u16;
    uint8_t u8;
    double f64;
    float f32;
};

/// Takes the integer types, bool, float32 and float64. Gives the size, or 0 after raising an
/// exception that starts with `what`.
uint32_t number_convert(const char *what, PyObject *value, anydsl_type_t type,
                        union number *number);

extern PyMethodDef number_functions[];
