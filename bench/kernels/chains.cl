#define KERNEL(name, value)                                                                        \
    kernel void name(global float *out, global const float *in, int n)                             \
    {                                                                                              \
        const int i = get_global_id(0), j = get_global_id(1), p = j * n + i;                       \
        out[p] = value;                                                                            \
    }
#include "chains.h"
