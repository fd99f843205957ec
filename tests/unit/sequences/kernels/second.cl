// first.cl and second.cl give the same names other meanings.
#define WEIGHT 5
#include "twin.h"

typedef ushort amount;
typedef struct pair {
    uint value;
    amount added;
} pair;
enum { LIMIT = 56 };
__constant uint scale = WEIGHT;

uint work(uint value)
{
    return (value ^ scale) + BIAS;
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void twin(__global uint *restrict to, __global const uint *restrict from, amount added)
{
    size_t i = get_global_id(0);
    if (i >= LIMIT)
        return;
    struct pair both = {from[i], added};
    to[i] = work(both.value) + both.added;
}
