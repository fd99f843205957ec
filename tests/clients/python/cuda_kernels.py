"""What is particular to kernels on CUDA."""

import numpy as np
import pytest

import anydsl_runtime as anydsl

ONE = {"grid": 1, "block": 1}
SOURCE = """
    struct point { float x, y; };
    namespace lib { template <class T> __global__ void fill(T *out, T value) { *out = value; } }"""


def test_an_instance_has_its_name_and_types(device):
    fill = anydsl.Kernel.from_source(SOURCE, "lib::fill<float>", language="cu")
    out = device.empty(1, np.float32)
    device.launch(fill, out, np.float32(7), **ONE)
    assert out.to_numpy()[0] == 7
    for arguments in ((out, np.int32(7)), (device.empty(1, np.float64), np.float32(7))):
        with pytest.raises(TypeError, match="must be float32"):
            device.launch(fill, *arguments, **ONE)


def test_records_of_another_size(device):
    fill = anydsl.Kernel.from_source(SOURCE, "lib::fill<point>", language="cu")
    out, value = device.empty(1, "f4,f4"), np.ones((), "f4,f4")[()]
    device.launch(fill, out, value, **ONE)
    assert out.to_numpy()[0] == value
    with pytest.raises(TypeError, match="records of 8 bytes"):
        device.launch(fill, device.empty(1, "f4,f4,f4"), value, **ONE)
