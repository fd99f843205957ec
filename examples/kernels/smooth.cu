// One step for the rows from `first` on. `halo` is the row above the `rows` own, and the row below.
extern "C" __global__ void smooth(const unsigned *in, const unsigned *halo, unsigned *out,
                                  unsigned first, unsigned rows)
{
    unsigned width = gridDim.x * blockDim.x, x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned row = first + blockIdx.y, at = row * width + x;
    unsigned above = row == 0 ? halo[x] : in[at - width];
    unsigned below = row == rows - 1 ? halo[width + x] : in[at + width];
    out[at] = (above + 2 * in[at] + below) / 4;
}
