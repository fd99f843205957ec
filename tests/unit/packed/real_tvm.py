"""Usage: real_tvm.py STEP FOLDER LIBRARY. Each step needs a process of its own."""

import ctypes as c
import os
import sys

import numpy as np

ROWS, DEPTH, UNITS = 32, 64, 48  # The products are too many for TVM to keep on the stack.
TENSOR, CPU, FLOAT = 7, 1, 2
MODULES = ["dense-c", "dense-llvm", "parallel-llvm"]
step, folder, library = sys.argv[1:]


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.c_void_p),
        ("strides", c.c_void_p),
        ("byte_offset", c.c_uint64),
    )


def path_of(module):
    return f"{folder}/{module}.so"


def generate():
    import tvm
    from tvm import te

    x = te.placeholder((ROWS, DEPTH), name="x")
    w = te.placeholder((UNITS, DEPTH), name="w")
    k = te.reduce_axis((0, DEPTH))
    dense = te.compute((ROWS, UNITS), lambda i, j: te.sum(x[i, k] * w[j, k], axis=k), name="dense")
    relu = te.compute((ROWS, UNITS), lambda i, j: te.max(dense[i, j], 0.0), name="relu")
    layer = te.create_prim_func([x, w, relu]).with_attr("global_symbol", "layer")
    parallel = tvm.s_tir.Schedule(layer)
    for stage in ("dense", "relu"):
        parallel.parallel(parallel.get_loops(parallel.get_sblock(stage))[0])
    for module in MODULES:
        kind, target = module.split("-")
        built = tvm.compile(parallel.mod if kind == "parallel" else layer, target=target)
        built.export_library(path_of(module))
        with open(path_of(module), "rb") as file:
            binary = file.read()
        assert b"TVMBackendAllocWorkspace" in binary
        assert kind != "parallel" or b"TVMBackendParallelLaunch" in binary


def random_matrix(rows, columns):
    """Aligned to 64 bytes."""
    storage = np.random.default_rng(rows).standard_normal(rows * columns + 16, np.float32)
    start = -storage.ctypes.data % 64 // 4
    return storage[start : start + rows * columns].reshape(rows, columns)


def check_layer(call):
    x, w, y = random_matrix(ROWS, DEPTH), random_matrix(UNITS, DEPTH), random_matrix(ROWS, UNITS)
    assert call(x, w, y) == ""
    np.testing.assert_allclose(y, np.maximum(x @ w.T, 0), rtol=1e-4, atol=1e-4)
    message = call(x, w)
    assert "Expected 3 arguments" in message, message


def check_ours(runtime):
    for module in MODULES:

        def call(*arrays, module=module):
            shapes = [array.ctypes.shape for array in arrays]
            tensors = [
                Tensor(array.ctypes.data, (CPU, 0), 2, FLOAT, 32, 1, c.addressof(shape))
                for array, shape in zip(arrays, shapes)
            ]
            args = (c.c_void_p * 3)(*map(c.addressof, tensors))
            codes = (c.c_int32 * 3)(TENSOR, TENSOR, TENSOR)
            file = path_of(module).encode()
            status = runtime.anydsl_call_packed(
                0, file, b"layer", args, codes, len(arrays), None, None
            )
            assert status == 0, runtime.anydsl_last_error()
            event = c.c_uint64(runtime.anydsl_create_event(0))
            runtime.anydsl_record_event(0, event)
            failed = runtime.anydsl_wait_event(event, c.c_uint64(-1))
            return runtime.anydsl_last_error().decode() if failed else ""

        check_layer(call)


def pool_allocations(runtime):
    stats = (c.c_uint64 * 7)()
    assert runtime.anydsl_get_pool_stats(0, stats) == 0
    return stats[5] + stats[6]


def check_tvms_own(runtime):
    """TVM runs the same files, with its own errors and its own memory."""
    import tvm

    before = pool_allocations(runtime)
    for module in MODULES:
        layer = tvm.runtime.load_module(path_of(module))["layer"]

        def call(*arrays, layer=layer):
            try:
                layer(*map(tvm.runtime.from_dlpack, arrays))
            except TypeError as error:
                return str(error)
            return ""

        check_layer(call)
    assert pool_allocations(runtime) == before


def run():
    if step == "tvm-first":
        __import__("tvm")
    runtime = c.CDLL(library, mode=os.RTLD_LOCAL)
    runtime.anydsl_last_error.restype = c.c_char_p
    runtime.anydsl_create_event.restype = c.c_uint64
    check_ours(runtime)
    if step == "alone":
        assert pool_allocations(runtime) == len(MODULES)
        with open("/proc/self/maps") as maps:
            assert "libtvm" not in maps.read()
    else:
        check_tvms_own(runtime)
        check_ours(runtime)


if step == "generate":
    generate()
else:
    run()
