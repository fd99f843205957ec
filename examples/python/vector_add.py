"""Adds two vectors on the first GPU, or any OpenCL device."""

import numpy as np

import anydsl_runtime as anydsl

SOURCE = """
kernel void add(global const float *a, global const float *b, global float *sum)
{
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}"""

a, b = np.random.default_rng(0).random((2, 50_000), np.float32)
gpu = anydsl.default_device()
result = gpu.empty_like(a)
add = anydsl.Kernel.from_source(SOURCE, "add")
gpu.launch(add, gpu.array(a), gpu.array(b), result, grid=a.size)
assert (result.to_numpy() == a + b).all()
print("correct on", gpu.name)
