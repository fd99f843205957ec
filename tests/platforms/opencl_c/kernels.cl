// What run.c checks, on each platform.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

typedef float real;
typedef struct {
    uchar small;
    float4 wide;
} Record;
typedef enum { FIRST, SECOND } Choice;
struct opaque;

constant uint primes[] = {2, 3, 5, 7};

inline uint mirrored(uint item)
{
    return get_local_size(0) - 1 - item;
}

kernel void three_locals(local uint *a, global uint *data, local uint4 *b, uint add, local uint *c)
{
    local uint own[16];
    uint i = get_local_id(0), value = data[get_global_id(0)];
    a[i] = value;
    ((local uint *)b)[i] = value * 2;
    c[i] = value * 4;
    own[i] = value * 8;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint j = mirrored(i), sum = a[j] + ((local uint *)b)[j] + c[j] + own[j];
    data[get_global_id(0) - i + j] = sum + add;
}

kernel void fill_local(local uint *tile, uint value)
{
    tile[get_local_id(0)] = value;
}

kernel void calls_a_kernel(global uint *data, local uint *tile)
{
    fill_local(tile, data[get_global_id(0)] + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0)];
}

kernel void count(global uint *out)
{
    local uint seen;
    if (get_local_id(0) == 0)
        seen = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&seen);
    barrier(CLK_LOCAL_MEM_FENCE);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&out[0], seen);
    atomic_max(&out[1], (uint)get_global_id(0));
    atom_add((global ulong *)&out[2], 1UL << 31);
    atomic_cmpxchg(&out[4], 4U, get_work_dim() + (uint)get_global_offset(0) + 40);
}

kernel void from_constants(global uint *out, constant uint *table)
{
    size_t i = get_global_id(0);
    out[i] = table[i] * primes[table[1] + 1] + vload4(table[1], table).w;
}

kernel void by_value(global real *out, char small, Record record, float3 vector, Choice choice)
{
    vstore4(record.wide * (float4)(vector.zyx, small) + record.small + choice, 0, out);
}

kernel void by_pointer(constant uint *first, global uint *out, global const uint *second, uint at)
{
    out[get_global_id(0)] += first[1] * second[at];
}

kernel void mathematics(global float *x)
{
    float a = x[0], b = x[1];
    x[2] = a / b;
    x[3] = sqrt(a);
    float product = x[4] * x[4];
    x[4] = product - x[5];
    x[5] = x[6] / 2;
    x[6] = sin(a);
    x[7] = exp(a);
    x[8] = pow(a, b);
    x[9] = native_exp((float2)(a, b)).x;
    x[10] = native_log10(a) + native_cos(b);
    x[11] = length((float2)(a, b));
    x[12] = (float)log((double)b);
}

kernel void unfused(global float *x)
{
#pragma OPENCL FP_CONTRACT OFF
    x[4] = x[4] * x[4] - x[5];
}

kernel __attribute__((reqd_work_group_size(8, 2, 1))) void
declares(global const Record *records, local real *scratch, constant int2 *pairs, global void *any,
         global struct opaque *hidden, ushort3 small)
{
}

kernel void says(int number, float fraction)
{
    printf("%s %d %.2f %lu\n", "words", number, fraction, 1UL << 40);
}
