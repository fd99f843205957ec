// Kernels over an n x n grid, for C and OpenCL C alike. Each adds 1 to a field that is constant.
KERNEL(pointwise, in[p] + 1)
KERNEL(guarded, i > 0 && j > 0 && i < n - 1 && j < n - 1
                    ? (in[p - 1] + in[p + 1] + in[p - n] + in[p + n]) / 4 + 1
                    : in[p] + 1)
KERNEL(gather, in[(p * 40503U) & (n * n - 1)] + 1)
