"""Modules, what kernels declare, and the plain values that they take for it."""

import ctypes
import gc
import inspect
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from conftest import PLATFORMS, first_device
from support import LANGUAGES, host_kernel, saxpy, unpack

import anydsl_runtime as anydsl

ONE = {"grid": 1, "block": 1}
PAIR = np.array((-3, 9), np.dtype("i1,i4", align=True))
VECTORS = {
    "cl": "kernel void k(global float *o, float4 a, int3 b, float2 c)",
    "cu": "__global__ void k(float *o, float4 a, int3 b, float2 c)",
}
STORE_LANES = "{ o[0] = a.x, o[1] = a.w, o[2] = b.x, o[3] = b.z, o[4] = c.y; }"
COUNTERS = {
    "c": """int totals[2] = {START, 0}, step = 1;
            int bump(void) { totals[0] += step; return 0; }""",
    "cu": """__device__ int totals[2] = {START, 0}; __constant__ int step = 1;
             __global__ void bump() { totals[0] += step; }""",
}


@pytest.fixture(params=[platform for platform in PLATFORMS if platform != "host"])
def declaring(request):
    """A device whose kernels declare their parameters."""
    return first_device(request.param)


def test_plain_numbers_become_what_the_kernel_declares(declaring):
    out, kernel = declaring.empty(5, np.int64), unpack(declaring)
    for numbers in ((-128, 2**63 - 1, 8), (True, np.int64(5), 2.0), (1, 2, Fraction(9, 3))):
        declaring.launch(kernel, out, *numbers, PAIR, **ONE)
        assert list(out) == [*numbers, -3, 9]
    for numbers, error, words in (
        ((128, 0, 0), ValueError, r"argument 1 \(a\) is 128"),
        ((0, 2**63, 0), ValueError, r"argument 2 \(b\)"),
        ((0, 1.0, 0), TypeError, "must be int64, not float"),
        ((0, 0, 1e39), ValueError, "too large for float32"),
        ((0, 0, np.float64(1)), TypeError, "must be float32, but has dtype float64"),
        ((0, 0, "1"), TypeError, "must be float32, not str"),
        ((0, 0, declaring.empty(1, "f4")), ValueError, "is a pointer"),
    ):
        with pytest.raises(error, match=words):
            declaring.launch(kernel, out, *numbers, PAIR, **ONE)
    with pytest.raises(TypeError, match=r"must be int64\*, not int"):
        declaring.launch(kernel, 0, 0, 0, 0, PAIR, **ONE)
    with pytest.raises(TypeError, match="must be a record of 8 bytes, not int"):
        declaring.launch(kernel, out, 0, 0, 0, 0, **ONE)


def test_what_was_taken_once_does_not_let_another_array_through(declaring):
    kernel, x = saxpy(declaring, None), declaring.zeros(4, np.float32, memory="unified")
    constant = np.asarray(x)
    constant.flags.writeable = False
    declaring.launch(kernel, 1, constant, x, **ONE)
    for wrong in (constant, x[::2], x.view(np.int32), anydsl.Device().zeros(4, np.float32), 1):
        with pytest.raises((TypeError, ValueError), match="argument 2"):
            declaring.launch(kernel, 1, x, wrong, **ONE)


@pytest.mark.parametrize("parameters", [None, "float32*, struct, int32x3, float32x2"])
def test_vectors(declaring, parameters):
    source = VECTORS[LANGUAGES[declaring.platform]] + STORE_LANES
    kernel, out = anydsl.Kernel.from_source(source, "k", parameters), declaring.empty(5, "f4")
    records = [np.array((1, 2, 3, 4), "f4,f4,f4,f4"), np.array((5, 6, 7), "i4,i4,i4"), (8, 9)]
    for values in (
        ((1, 2, 3, 4), [5, 6, 7], (8, 9.0)),
        (np.float32([1, 2, 3, 4]), np.arange(5, 8), (ctypes.c_float * 2)(8, 9)),
        records,
        (records[0][()], np.array((5, 6, 7, 0), "i4,i4,i4,i4"), np.array((8, 9), "f4,f4")),
    ):
        out.fill(0)
        declaring.launch(kernel, out, *values, **ONE)
        assert list(out) == [1, 4, 5, 7, 9]
    for wrong in ((5, 6), (5, 6, 7.5), 5, np.array((5, 6, 7), "f4,f4,f4"), np.zeros((), "i4,i4")):
        with pytest.raises(TypeError, match=r"argument 2 \(b\) must be"):
            declaring.launch(kernel, out, records[0], wrong, (8, 9), **ONE)


def test_narrow_floats_and_many_arguments(host):
    out = np.zeros(40, np.uint16)
    body = "for (int i = 0; i < 40; i++) (*(uint16_t **)args[0])[i] = *(uint16_t *)args[1 + i];"
    kernel = host_kernel(
        body + "return 0;", "uint16*, float16, bfloat16, bfloat16" + ", int16" * 37
    )
    host.launch(kernel, out, 1.5, 1 + 2**-8, 1 + 3 * 2**-8, *range(37), **ONE)
    host.synchronize()
    assert out.tolist() == [0x3E00, 0x3F80, 0x3F82, *range(37)]
    for values in ((1e5, 0, 0), (0, 3.4e38, 0), (0, 0, 1e39)):
        with pytest.raises(ValueError, match="too large"):
            host.launch(kernel, out, *values, *range(37), **ONE)


def test_launches_leak_no_references(host):
    kernel, array, borrowed = saxpy(host), host.zeros(1, "f4"), np.zeros(1, "f4")
    watched = (kernel, array, array._buffer, array._buffer.region, borrowed, host._state, 1.25)

    def counts():
        for _ in range(50):
            host.launch(kernel, watched[-1], borrowed, array, **ONE)
            with pytest.raises(TypeError):
                host.launch(kernel, 1, array, "wrong", **ONE)
            array.to_numpy()
        host.synchronize()
        gc.collect()
        return [sys.getrefcount(one) for one in watched]

    # The thread that lets go of memory may hold a few for a moment.
    assert all(after - before < 10 for before, after in zip(counts(), counts(), strict=True))


def test_a_block_is_chosen_unless_the_call_or_the_kernel_gives_one(device):
    kernel, x = saxpy(device), device.full(1001, 1, np.float32)
    y = device.zeros_like(x)
    device.launch(kernel, 1, x, y, grid=y.shape)
    kernel.grid, kernel.block = 1001, 7
    device.launch(pickle.loads(pickle.dumps(kernel)), 1, x, y)
    device.launch(kernel, 1, x, y, block=(7, 1))
    assert set(y) == {3}
    for options, words in (({"block": 11}, "has its own"), ({"grid": 8}, "multiple")):
        with pytest.raises(anydsl.InvalidArgumentError, match=words):
            device.launch(kernel, 1, x, y, **options)
    for options, words in (({}, "needs a grid"), ({"gird": 1}, "gird"), ({"grid": 1.0}, "integer")):
        with pytest.raises(TypeError, match=words):
            device.launch(saxpy(device), 1, x, y, **options)
    with pytest.raises(anydsl.InvalidArgumentError, match="empty"):
        device.launch(saxpy(device), 1, x, y, grid=1, block=(0, 0, 0))
    assert "shared_bytes" in inspect.signature(device.launch).parameters


def test_reflection(opencl, host):
    module = anydsl.Module.from_source(
        """kernel void other() {}
           kernel __attribute__((reqd_work_group_size(N, 1, 1)))
           void k(global const float4 *in, local int *scratch, uint n) {}""",
        flags="-DN=4",
    )
    assert sorted(module.kernel_names(opencl)) == ["k", "other"]
    info = module.kernel("k").info(opencl)
    described = [(one.name, one.kind, one.is_const) for one in info.parameters]
    assert described == [
        ("in", "pointer", True),
        ("scratch", "shared", False),
        ("n", "value", False),
    ]
    assert (str(info.parameters[0]), info.required_block) == ("float32x4*", (4, 1, 1))
    opencl.launch(module.kernel("k"), None, 1, grid=8, shared_bytes=4)
    assert saxpy(host).info(host).parameters is None


def test_each_module_has_its_own_variables(device, tmp_path):
    language = LANGUAGES[device.platform]
    if language == "cl":
        with pytest.raises(anydsl.UnsupportedError):
            anydsl.Module.from_source("constant int a = 1; kernel void k() {}").variable(
                device, "a", "i4"
            )
        return
    path = tmp_path / f"counter.{language}"
    path.write_text(COUNTERS[language])
    first, second = (anydsl.Module(path, flags=["-DSTART=40"]) for _ in "12")
    bump, stream = first.kernel("bump"), device.stream()
    stream.launch(bump, **ONE)
    first.variable(device, "step", np.int32, ())[...] = 10
    for _ in range(100):
        stream.launch(bump, **ONE)
    totals, result = first.variable(device, "totals", np.int32), np.zeros(2, np.int32)
    stream.copy(totals, result)
    assert list(totals) == result.tolist() == [1041, 0]
    assert list(second.variable(device, "totals", np.int32)) == [40, 0]
    assert bump.module.variable(device, "totals", np.int32).address == totals.address
    with pytest.raises(ValueError, match="has 8 bytes"):
        first.variable(device, "totals", np.int32, 3)
    with pytest.raises(anydsl.NotFoundError):
        first.variable(device, "absent", np.int32)

    del first, bump
    for i in range(16):  # The latest few are kept.
        anydsl.Kernel.from_source(f"// {i}", "k", language="c")
    gc.collect()
    totals[1:] = 5
    assert list(totals) == [1041, 5]


def test_a_compile_error_shows_its_line(device, tmp_path):
    language = LANGUAGES[device.platform]
    source = "// One\r\n\r\nconstant_or_not int broken = oops;\r\n"
    path = tmp_path / f"a file.{language}"
    path.write_bytes(b"\xef\xbb\xbf" + source.encode())
    for kernel in (
        anydsl.Kernel.from_source(source, "k", language=language),
        anydsl.Kernel(path, "k"),
    ):
        with pytest.raises(anydsl.CompileError, match=r"(?s)[:(]3\b.*constant_or_not int broken"):
            device.launch(kernel, **ONE)


def test_sources_that_are_refused():
    with pytest.raises(TypeError, match="needs its language"):
        anydsl.Kernel.from_source("int k(void);", "k")
    with pytest.raises(TypeError, match="give a path"):
        anydsl.Kernel.from_source(Path("k.cl"), "k", language="cl")


def run_in_worker(device, kernel):
    y = device.zeros(2, np.float32)
    device.launch(kernel, 3, device.full(2, 2, np.float32), y, grid=2)
    return y.to_numpy().tolist()


def test_a_kernel_travels_to_a_worker_without_its_file(declaring, tmp_path):
    device = declaring
    original = Path(saxpy(device)._code.origin.path.decode())
    path = tmp_path / original.name
    path.write_bytes(original.read_bytes())
    kernel = anydsl.Module(path).kernel("saxpy", "float32, const float32*, float32*")
    assert run_in_worker(device, kernel) == [6, 6]
    path.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(run_in_worker, device, kernel).result() == [6, 6]
        with pytest.raises(anydsl.NotFoundError, match="absent"):
            pool.submit(run_in_worker, device, kernel.module.kernel("absent")).result()


def test_arrays_for_three_lanes_have_room_for_four(device):
    if device.platform != "opencl":
        pytest.skip("only OpenCL C pads vectors")
    source = "kernel void k(global float3 *v) { v[get_global_id(0)].z = 7; }"
    kernel, padded = anydsl.Kernel.from_source(source, "k"), device.zeros((4, 4), "f4")
    device.launch(kernel, padded, grid=4)
    assert padded.to_numpy()[:, 2].tolist() == [7] * 4
    for shape in ((4, 3), 15):
        with pytest.raises(TypeError, match="room of 4 numbers"):
            device.launch(kernel, device.zeros(shape, "f4"), grid=3)
