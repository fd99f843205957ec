// The Thomas algorithm, with one system per column. Level k of column i is at k * columns + i.

// With a vector type, a work item solves several neighbouring columns.
#ifndef REAL
#define REAL float
#endif

__kernel void eliminate(uint levels, __global REAL *x, __global REAL *factor,
                        __global const REAL *lower, __global const REAL *diagonal,
                        __global const REAL *upper, __global const REAL *right)
{
    const size_t columns = get_global_size(0);
    REAL last_factor = 0, last_x = 0;
    for (size_t k = 0, at = get_global_id(0); k < levels; k++, at += columns) {
        const REAL scale = 1 / (diagonal[at] - lower[at] * last_factor);
        factor[at] = last_factor = upper[at] * scale;
        x[at] = last_x = (right[at] - lower[at] * last_x) * scale;
    }
}

__kernel void substitute(uint levels, __global REAL *x, __global const REAL *factor)
{
    const size_t columns = get_global_size(0);
    REAL last_x = x[(levels - 1) * columns + get_global_id(0)];
    for (size_t k = levels - 1; k-- > 0;) {
        const size_t at = k * columns + get_global_id(0);
        x[at] = last_x = x[at] - factor[at] * last_x;
    }
}

// The difference to the next column, or 0 in the last.
__kernel void slope(uint levels, __global const float *x, __global float *out)
{
    const size_t columns = get_global_size(0), i = get_global_id(0);
    for (size_t k = 0, at = i; k < levels; k++, at += columns)
        out[at] = i + 1 < columns ? x[at + 1] - x[at] : 0;
}
