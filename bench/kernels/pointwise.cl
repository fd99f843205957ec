__kernel void advance(__global float *data)
{
    data[get_global_id(0)] += 1;
}

__kernel void advance_from(__global float *restrict to, __global const float *restrict from)
{
    to[get_global_id(0)] = from[get_global_id(0)] + 1;
}
