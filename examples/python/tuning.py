"""Finds the fastest correct shape for a transposition, and then uses the winner."""

import numpy as np

import anydsl_runtime as anydsl

SOURCE = """
kernel void transpose(global float *out, global const float *in, int n)
{
    int x = get_global_id(0);
    for (int y = get_global_id(1) * rows; y < (get_global_id(1) + 1) * rows; y++)
        out[x * n + y] = in[y * n + x];
}"""

n = 256
a = np.random.default_rng(0).random((n, n), np.float32)
gpu = anydsl.default_device()
results, transpose = anydsl.tune(
    "transpose",
    SOURCE,
    (n, n),
    [np.zeros_like(a), a, n],
    {"block_size_x": [8, 32], "rows": [1, 16]},
    restrictions=["block_size_x * rows <= 256"],
    grid_div_y=["rows"],
    answer=[a.T, None, None],
    metrics={"GB/s": lambda result: 2 * a.nbytes / result["time"] / 1e6},
    device=gpu,
)
out = gpu.empty_like(a)
gpu.launch(transpose, out, gpu.array(a), n)
assert (out.to_numpy() == a.T).all()
print(f"correct on {gpu.name}, {results.best['GB/s']:.1f} GB/s")
