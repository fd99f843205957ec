"""Lets heat spread from one edge of a plate. Two steps are captured, and then replayed."""

import numpy as np

import anydsl_runtime as anydsl

SOURCE = """
kernel void relax(global const float *old, global float *next)
{
    int width = get_global_size(0) + 2, i = (get_global_id(1) + 1) * width + get_global_id(0) + 1;
    next[i] = (old[i - width] + old[i + width] + old[i - 1] + old[i + 1]) / 4;
}"""

n, steps = 128, 100
plate = np.zeros((n + 2, n + 2), np.float32)
plate[0] = 100
gpu = anydsl.default_device()
relax = anydsl.Kernel.from_source(SOURCE, "relax")
even, odd = gpu.array(plate), gpu.array(plate)
with gpu.capture() as two_steps:
    gpu.launch(relax, even, odd, grid=(n, n))
    gpu.launch(relax, odd, even, grid=(n, n))
for _ in range(steps // 2):
    gpu.replay(two_steps)

for _ in range(steps):
    plate[1:-1, 1:-1] = (
        plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    ) / 4
assert np.allclose(even.to_numpy(), plate)
print("correct on", gpu.name)
