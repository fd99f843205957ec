// The Thomas algorithm, with one system per column. Level k of column i is at k * columns + i.

__kernel void eliminate(uint levels, __global float *x, __global float *factor,
                        __global const float *lower, __global const float *diagonal,
                        __global const float *upper, __global const float *right)
{
    const size_t columns = get_global_size(0);
    float last_factor = 0, last_x = 0;
    for (size_t k = 0, at = get_global_id(0); k < levels; k++, at += columns) {
        const float scale = 1 / (diagonal[at] - lower[at] * last_factor);
        factor[at] = last_factor = upper[at] * scale;
        x[at] = last_x = (right[at] - lower[at] * last_x) * scale;
    }
}

__kernel void substitute(uint levels, __global float *x, __global const float *factor)
{
    const size_t columns = get_global_size(0);
    for (size_t k = levels - 1; k-- > 0;) {
        const size_t at = k * columns + get_global_id(0);
        x[at] -= factor[at] * x[at + columns];
    }
}

// The difference to the next column, or 0 in the last.
__kernel void slope(uint levels, __global const float *x, __global float *out)
{
    const size_t columns = get_global_size(0), i = get_global_id(0);
    for (size_t k = 0, at = i; k < levels; k++, at += columns)
        out[at] = i + 1 < columns ? x[at + 1] - x[at] : 0;
}
