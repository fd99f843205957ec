// The Thomas algorithm, with one system per column. Level k of column i is at k * columns + i.

extern "C" __global__ void eliminate(unsigned levels, float *x, float *factor, const float *lower,
                                     const float *diagonal, const float *upper, const float *right)
{
    const size_t columns = gridDim.x * blockDim.x;
    float last_factor = 0, last_x = 0;
    for (size_t k = 0, at = blockIdx.x * blockDim.x + threadIdx.x; k < levels; k++, at += columns) {
        const float scale = 1 / (diagonal[at] - lower[at] * last_factor);
        factor[at] = last_factor = upper[at] * scale;
        x[at] = last_x = (right[at] - lower[at] * last_x) * scale;
    }
}

extern "C" __global__ void substitute(unsigned levels, float *x, const float *factor)
{
    const size_t columns = gridDim.x * blockDim.x;
    for (size_t k = levels - 1; k-- > 0;) {
        const size_t at = k * columns + blockIdx.x * blockDim.x + threadIdx.x;
        x[at] -= factor[at] * x[at + columns];
    }
}

// The difference to the next column, or 0 in the last.
extern "C" __global__ void slope(unsigned levels, const float *x, float *out)
{
    const size_t columns = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t k = 0, at = i; k < levels; k++, at += columns)
        out[at] = i + 1 < columns ? x[at + 1] - x[at] : 0;
}
