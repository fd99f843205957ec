import ctypes

import numpy as np
import pytest
from support import LANGUAGES, failing, host_kernel, saxpy, unpack

import anydsl_runtime as anydsl

ONE = {"grid": 1, "block": 1}
FIELDS = [("small", np.int8), ("large", np.int32)]
PAIR = np.array((-3, 2**30), np.dtype(FIELDS, align=True))[()]
DECLARED = "int64*, int8, int64, float32, struct"


class Pair(ctypes.Structure):
    _fields_ = (("small", ctypes.c_int8), ("large", ctypes.c_int32))


NUMPY = (np.int8(-128), np.int64(2**63 - 1), np.float32(8), PAIR)
CTYPES = (ctypes.c_int8(-128), ctypes.c_int64(2**63 - 1), ctypes.c_float(8), Pair(-3, 2**30))
PYTHON = (-128, 2**63 - 1, 8, PAIR)


@pytest.mark.parametrize(
    ("parameters", "values"),
    [(None, NUMPY), (None, CTYPES), (DECLARED, NUMPY), (DECLARED, CTYPES), (DECLARED, PYTHON)],
)
def test_scalars_and_structs(device, parameters, values):
    out = device.empty(5, np.int64)
    device.launch(unpack(device, parameters), out, *values, **ONE)
    assert out.to_numpy().tolist() == [-128, 2**63 - 1, 8, -3, 2**30]


@pytest.mark.parametrize(
    ("parameter", "value", "error", "words"),
    [
        (None, 1, TypeError, "no C type"),
        (None, 1.0, TypeError, "no C type"),
        (None, np.str_("a"), TypeError, "no C type"),
        (None, ctypes.c_char_p(b"a"), TypeError, "no C type"),
        (None, np.zeros((), FIELDS)[()], ValueError, "align=True"),
        (None, np.zeros((), [("a", ">i4")])[()], ValueError, "byte order"),
        (None, np.zeros(4)[::2], ValueError, "not C-contiguous"),
        (None, np.zeros(4, ">f4"), ValueError, "byte order"),
        (None, np.zeros(4, object), TypeError, "dtype object"),
        (None, np.frombuffer(bytes(8)), ValueError, "read-only"),
        (None, np.zeros(9, np.int8)[1:].view(np.int32), ValueError, "not aligned"),
        ("int8", 128, ValueError, "from -128 to 127"),
        ("uint32", -1, ValueError, "from 0 to"),
        ("uint64", 2**64, ValueError, "from 0 to"),
        ("int32", np.int64(2**31), ValueError, "2147483648"),
        ("int32", 1.0, TypeError, "must be int32"),
        ("bool", 2, TypeError, "must be bool"),
        ("float32", 1e39, ValueError, "too large"),
        ("float64", 10**400, ValueError, "too large"),
        ("complex64", 1e39j, ValueError, "too large"),
        ("float32", 1j, TypeError, "must be float32"),
        ("float32", "1", TypeError, "must be float32"),
        ("float32", PAIR, TypeError, "must be float32"),
        ("float32", np.zeros(1, np.float32), TypeError, "must be float32"),
        ("float32*", 1.0, TypeError, r"must be float32\*"),
        ("float32*", np.zeros(1), TypeError, "not an array of float64"),
        ("struct", 1, TypeError, "must be a struct"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_arguments_that_are_refused(host, parameter, value, error, words):
    with pytest.raises(error, match=f"argument 0.*{words}"):
        host.launch(host_kernel("return 1;", parameter), value, **ONE)
    host.synchronize()


def test_other_arguments_that_are_taken(host):
    kernel = host_kernel(
        "return *(void **)args[0] || *(long *)args[1] != 64 || **(char **)args[2] != 'a'"
        "|| !__builtin_isinf(*(float *)args[3]) || !*(_Bool *)args[4] || !block->shared;",
        "float32*, void*, const void *, float32, bool",
    )
    arguments = (None, ctypes.c_void_p(64), np.frombuffer(b"a", np.uint8), float("inf"), True)
    host.launch(kernel, *arguments, shared_bytes=8, **ONE)
    host.synchronize()


@pytest.mark.parametrize("parameters", ["float", "int*", "void", "float32,", "float32**"])
def test_parameters_that_are_refused(parameters):
    with pytest.raises(anydsl.InvalidArgumentError, match="no parameter type"):
        anydsl.Kernel("a.c", "a", parameters)


def test_the_number_of_arguments(opencl):
    with pytest.raises(TypeError, match="takes 3 arguments, but was given 0"):
        opencl.launch(saxpy(opencl), **ONE)
    with pytest.raises(anydsl.InvalidArgumentError, match="takes 3 arguments, but was given 0"):
        opencl.launch(saxpy(opencl, None), **ONE)


def test_memory_of_another_platform(host, opencl):
    for queue, array in ((opencl, np.zeros(1, np.float32)), (host, opencl.empty(1, np.float32))):
        with pytest.raises(anydsl.InvalidArgumentError, match="cannot use"):
            queue.launch(saxpy(queue), 1, array, array, **ONE)


def test_grids(host):
    out = np.zeros(6, np.uint32)
    kernel = host_kernel(
        "uint32_t *out = *(uint32_t **)args[0];"
        "for (int i = 0; i < 3; i++) out[i] = block->count[i], out[3 + i] = block->size[i];"
        "return 0;"
    )
    host.launch(kernel, out, grid=(6, 4), block=[3, np.int8(1), 1])
    host.launch(failing(), grid=0, block=1)
    host.synchronize()
    assert out.tolist() == [2, 4, 1, 3, 1, 1]
    for grid, words in (
        (2**32 + 2, "4294967298"),
        (-2, "-2"),
        ((2,) * 4, "4 axes"),
        (3, "multiple"),
    ):
        with pytest.raises(anydsl.InvalidArgumentError, match=words):
            host.launch(kernel, out, grid=grid, block=2)


def test_kernels_that_do_not_build(device):
    language = LANGUAGES[device.platform]
    with pytest.raises(anydsl.CompileError, match="nonsense"):
        device.launch(anydsl.Kernel.from_source("nonsense k;", "k", language=language), **ONE)
    with pytest.raises(anydsl.NotFoundError, match="absent"):
        device.launch(anydsl.Kernel(f"absent.{language}", "k"), **ONE)
    with pytest.raises(anydsl.InvalidArgumentError, match="NUL"):
        anydsl.Kernel("a.c", "k\0")


def test_a_relative_file_stays_the_one_that_was_named(host, tmp_path, monkeypatch):
    for result in (0, 1):
        (tmp_path / f"{result}").mkdir()
        (tmp_path / f"{result}" / "k.c").write_text(f"int k(void) {{ return {result}; }}")
    monkeypatch.chdir(tmp_path / "1")
    kernel = anydsl.Kernel("k.c", "k")
    monkeypatch.chdir(tmp_path / "0")
    host.launch(kernel, **ONE)
    with pytest.raises(anydsl.KernelError):
        host.synchronize()


def test_benchmark(device):
    x, y = device.array([1] * 64, np.float32), device.array([0] * 64, np.float32)
    timing = device.benchmark(saxpy(device), 1, x, y, grid=64, block=64, iterations=7)
    assert timing.iterations == 7 and 0 < timing.max_ns
    assert timing.min_ns <= timing.median_ns <= timing.max_ns
    assert y.to_numpy().tolist() == [8] * 64


def test_benchmarks_that_fail(host):
    with pytest.raises(anydsl.KernelError, match="7"):
        host.benchmark(failing(), **ONE)
    with pytest.raises(anydsl.InvalidArgumentError, match="iterations"):
        host.benchmark(failing(), iterations=0, **ONE)
