// One step for the rows from `first` on. `halo` is the row above the `rows` own, and the row below.
__kernel void smooth(__global const uint *in, __global const uint *halo, __global uint *out,
                     uint first, uint rows)
{
    size_t width = get_global_size(0), x = get_global_id(0), row = first + get_global_id(1);
    size_t at = row * width + x;
    uint above = row == 0 ? halo[x] : in[at - width];
    uint below = row == rows - 1 ? halo[width + x] : in[at + width];
    out[at] = (above + 2 * in[at] + below) / 4;
}
