// The conformance kernels for OpenCL. kernels.c describes them.

typedef struct {
    uint slot, value;
} Job;

typedef struct {
    uchar small;
    ulong wide;
    uint last;
} Record;

__kernel void affine(__global uint *data, uint factor, uint addend)
{
    size_t i = get_global_id(0);
    data[i] = data[i] * factor + addend;
}

__kernel void combine(__global uint *to, __global const uint *from)
{
    size_t i = get_global_id(0);
    to[i] = to[i] * 3 + from[i];
}

__kernel void churn(__global uint *data, uint rounds)
{
    uint value = data[get_global_id(0)];
    for (uint round = 0; round < rounds; round++)
        value = (value ^ value >> 7) * 5 + 1;
    data[get_global_id(0)] = value;
}

__kernel void locate(__global uint *out)
{
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    out[row * get_global_size(0) + get_global_id(0)] =
        get_group_id(2) << 20 | get_group_id(1) << 16 | get_group_id(0) << 12 |
        get_local_id(2) << 8 | get_local_id(1) << 4 | get_local_id(0);
}

__kernel void echo(uchar a, __global ulong *out, ushort b, Record record, float c, ulong d)
{
    out[0] = a;
    out[1] = b;
    out[2] = record.small;
    out[3] = record.wide;
    out[4] = record.last;
    out[5] = (uint)c;
    out[6] = d;
}

// Takes its struct through a pointer, as the AnyDSL compiler's kernels do.
__kernel void add_job(__global uint *slots, __global Job *job)
{
    slots[job->slot] += job->value;
}

__kernel void reverse(__global uint *data, __local uint *shared)
{
    shared[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
}
