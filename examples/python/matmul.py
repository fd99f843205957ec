"""Multiplies matrices in tiles of shared memory, and times that."""

import numpy as np

import anydsl_runtime as anydsl

SOURCE = """
kernel void matmul(global const float *a, global const float *b, global float *c, int n)
{
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}"""

n, tile = 256, 16
a, b = np.random.default_rng(0).random((2, n, n), np.float32)
gpu = anydsl.default_device()
matmul = anydsl.Kernel.from_source(SOURCE, "matmul", flags=f"-DTILE={tile}")
c = gpu.empty_like(a)
arguments = gpu.array(a), gpu.array(b), c, n
timing = gpu.benchmark(matmul, *arguments, grid=(n, n), block=(tile, tile), iterations=5)
assert np.allclose(c.to_numpy(), a @ b)
print(f"correct on {gpu.name}, {2 * n**3 / timing.median_ns:.1f} GFLOP/s")
