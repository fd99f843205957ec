"""The package beside real PyTorch, JAX, PyOpenCL and IPython on the CPU. CI lacks them.

Usage: PYTHONPATH=BUILD/python python -m pytest -rs tests/clients/python/with_frameworks.py

The tests of a library that this Python lacks are skipped.
"""

import gc

import numpy as np
import pytest
from support import host_kernel, saxpy

import anydsl_runtime as anydsl

LACKING = ["bfloat16", "float8_e4m3fn", "float8_e5m2"]
VALUES = [[0.5, -1.5, 2.0], [3.0, 0.0, -0.25]]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jnp():
    return pytest.importorskip("jax.numpy")


def test_a_kernel_works_on_tensors_in_place(host, torch):
    y = torch.zeros(2, 4)
    host.launch(saxpy(host), 2, torch.arange(4.0), y[1], grid=4)
    gc.collect()
    host.synchronize()
    assert y.tolist() == [[0] * 4, [0, 2, 4, 6]]
    for wrong, words in (
        (y.T, "not C-contiguous"),
        (y.double(), "float64"),
        (y.bfloat16(), "bfloat16"),
    ):
        with pytest.raises((TypeError, ValueError), match=words):
            host.launch(saxpy(host), 2, y, wrong, grid=4)


@pytest.mark.parametrize("name", ["float32", "float16", "int64", "bool", "complex64", *LACKING])
def test_tensors_make_the_round_trip(device, torch, name):
    tensor = torch.tensor(VALUES).to(getattr(torch, name))
    for view in (
        tensor,
        tensor.T,
        tensor[:, ::2],
        tensor[1, 1],
        tensor[:0],
        tensor[:1].expand(3, 3),
    ):
        array, result = device.array(view), torch.empty(view.shape, dtype=view.dtype)
        device.copy(array, result)
        device.synchronize()
        for back in (result, torch.from_dlpack(device.array(array, memory="pinned"))):
            assert back.dtype == view.dtype and back.tolist() == view.tolist()


def test_a_tensor_shares_a_view_of_ours(device, torch):
    array = device.zeros((2, 4), np.float32, memory="unified")
    device.fill(array, 1)
    torch.from_dlpack(array[:, 1::2]).mul_(5)
    assert array.to_numpy().tolist() == [[1, 5, 1, 5]] * 2


def test_tensors_whose_memory_is_not_their_value_are_refused(host, torch):
    conjugate = torch.tensor([1 + 2j]).conj()
    for tensor in (conjugate, conjugate.imag, torch.ones(1, requires_grad=True)):
        for use in (host.array, anydsl.from_dlpack):
            with pytest.raises((BufferError, RuntimeError, ValueError), match="conj|neg|grad"):
                use(tensor)


def test_a_kernel_reads_bfloat16(host, torch, jnp):
    body = "**(uint32_t **)args[0] = (uint32_t)(*(uint16_t **)args[1])[1] << 16; return 0;"
    kernel = host_kernel(body, "float32*, const bfloat16*")
    for x in (torch.tensor(VALUES).bfloat16(), jnp.array(VALUES, jnp.bfloat16)):
        out = host.zeros(1, np.float32)
        host.launch(kernel, out, x, grid=1)
        assert out[0] == -1.5
        assert host.array(x, np.float32).to_numpy().tolist() == VALUES


@pytest.mark.parametrize("name", ["float32", "int32", *LACKING])
def test_jax_arrays_make_the_round_trip(device, jnp, name):
    theirs = jnp.array(VALUES).astype(name)
    array = device.array(theirs)
    array[0] = 2
    device.copy(theirs[1], array[1])
    back = jnp.from_dlpack(device.array(array, memory="pinned"))
    assert back.dtype == theirs.dtype and back.tolist() == theirs.at[0].set(2).tolist()
    assert anydsl.from_dlpack(theirs).to_numpy().tolist() == theirs.tolist()


def test_a_kernel_follows_jaxs_pending_work(host, jnp):
    x, y = (jnp.ones((500, 500)) @ jnp.ones((500, 500))).reshape(-1), host.zeros(500 * 500, "f4")
    host.launch(saxpy(host), 2, x, y, grid=y.size)
    assert set(np.unique(y.to_numpy())) == {1000}


def test_pyopencls_vectors(opencl):
    types = pytest.importorskip("pyopencl.cltypes")
    source = """kernel void k(global float4 *o, float4 a, int3 b) { *o = a + (float4)(b.z); }"""
    out = opencl.zeros(1, types.float4)
    arguments = (out, types.make_float4(1, 2, 3, 4), types.make_int3(5, 6, 7))
    opencl.launch(anydsl.Kernel.from_source(source, "k"), *arguments, grid=1)
    assert tuple(out[0]) == (8, 9, 10, 11)


def test_in_a_notebook_an_edit_takes_effect_and_an_error_shows_its_line(
    opencl, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = pytest.importorskip("IPython").InteractiveShell(colors="nocolor")
    shell.user_ns.update(anydsl=anydsl, gpu=opencl, out=opencl.zeros(1, np.int32))
    source = "kernel void k(global int *out)\n{{\n    *out = {};\n}}\n"
    for value in (1, 2, "oops", 3):
        text = source.format(value)
        shell.run_cell(f"%%writefile k.cl\n{text}")
        for kernel in ("Kernel('k.cl', 'k')", f"Kernel.from_source({text!r}, 'k')"):
            shell.run_cell(f"out.fill(0); kernel = anydsl.{kernel}")
            capsys.readouterr()
            shell.run_cell("gpu.launch(kernel, out, grid=1)\nout")
            shown = "3 |     *out = oops;" if value == "oops" else f"[{value}]>"
            assert shown in capsys.readouterr().out
