"""Sums a vector in two launches: each block sums a part, and one block sums those."""

import numpy as np

import anydsl_runtime as anydsl

SOURCE = """
kernel void sum(global const float *values, int n, global float *sums, local float *scratch)
{
    int me = get_local_id(0);
    scratch[me] = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        scratch[me] += values[i];
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            scratch[me] += scratch[me + step];
    }
    if (me == 0)
        sums[get_group_id(0)] = scratch[0];
}"""

values, block, blocks = np.random.default_rng(0).random(1_000_000, np.float32), 128, 64
gpu = anydsl.default_device()
kernel = anydsl.Kernel.from_source(SOURCE, "sum")
kernel.block, kernel.shared_bytes = block, 4 * block
parts, total = gpu.empty(blocks, np.float32), gpu.empty(1, np.float32)
gpu.launch(kernel, gpu.array(values), values.size, parts, grid=blocks * block)
gpu.launch(kernel, parts, blocks, total, grid=block)
assert np.isclose(total.to_numpy()[0], values.sum())
print("correct on", gpu.name)
