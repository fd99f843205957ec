"""Tuning and compiling what only CUDA has."""

import numpy as np
import pytest

import anydsl_runtime as anydsl

SOURCE = """
__constant__ float weights[2];
template <int step> __global__ void fill(float *out)
{
    extern __shared__ float scratch[];
    scratch[threadIdx.x] = weights[1] * step;
    out[blockIdx.x * blockDim.x + threadIdx.x] = scratch[threadIdx.x];
}"""


@pytest.mark.usefixtures("command")
def test_tuning_a_template_with_constant_and_shared_memory():
    results, kernel = anydsl.tune(
        "fill<factor>",
        SOURCE,
        64,
        [np.zeros(64, np.float32)],
        {"block_size_x": [32], "factor": [2, 3]},
        cmem_args={"weights": np.float32([1, 5])},
        smem_args={"size": lambda p: 4 * p["block_size_x"]},
        answer=[np.full(64, 15)],
    )
    assert results[0]["invalidity"] == "correctness" and kernel.shared_bytes == 128
    gpu = anydsl.default_device()
    gpu.launch(kernel, out := gpu.zeros(64, np.float32))
    assert gpu.platform == "cuda" and (out.to_numpy() == 15).all()


def test_compiling_for_another_target():
    kernel = anydsl.Kernel.from_source("__global__ void nothing() {}", "nothing")
    artifact = anydsl.compile(kernel, "cuda", target="sm_90", format="ptx")
    assert artifact.target == "sm_90" and b".target sm_90" in artifact.data
