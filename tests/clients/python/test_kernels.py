"""What code a Kernel means, how long that lives, and the types that it takes."""

import copy
import ctypes
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import LANGUAGES

import anydsl_runtime as anydsl

ONE = {"grid": 1, "block": 1}
STORE = {
    "c": "int %s(void *const *a, const anydsl_block_t *b) { **(int **)a[0] = %s; return 0; }\n",
    "cl": "kernel void %s(global int *out) { *out = %s; }\n",
    "cu": "__global__ void %s(int *out) { *out = %s; }\n",
}
COUNTER = "int total;\n" + STORE["c"] % ("bump", "++total") + STORE["c"] % ("peek", "total")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(device, kernel):
    out = device.empty(1, np.int32)
    device.launch(kernel, out, **ONE)
    return out.to_numpy()[0]


def write_kernel(device, value, before=""):
    path = Path(f"k.{LANGUAGES[device.platform]}")
    path.write_text(before + STORE[path.suffix[1:]] % ("k", value))
    return path


def test_each_kernel_has_the_file_as_it_was(device):
    kernels = [anydsl.Kernel(write_kernel(device, value), "k") for value in (1, 2)]
    assert [stored(device, kernel) for kernel in kernels] == [1, 2]


def test_a_new_kernel_sees_an_edited_header(device):
    path, kernels = write_kernel(device, "VALUE", '#include "value.h"\n'), []
    for value in (1, 2):
        Path("value.h").write_text(f"#define VALUE {value}\n")
        kernels.append(anydsl.Kernel(path, "k"))
        assert stored(device, kernels[-1]) == value
    assert stored(device, kernels[0]) == 1


def test_flags_mean_the_folder_that_was_current(device, monkeypatch):
    Path("my headers").mkdir()
    Path("my headers/value.h").write_text("#define VALUE 40\n")
    path = write_kernel(device, "VALUE + MORE", "#include <value.h>\n")
    kernels = [
        anydsl.Kernel(path, "k", flags="-I'my headers' -DMORE=1"),
        anydsl.Kernel(path, "k", flags=["-I", Path("my headers"), "-DMORE=2"]),
    ]
    monkeypatch.chdir("my headers")
    assert [stored(device, kernel) for kernel in kernels] == [41, 42]
    with pytest.raises(anydsl.InvalidArgumentError, match="quote"):
        anydsl.Kernel(path, "k", flags="-I'open")


def test_a_missing_file_is_never_another_folders(host, monkeypatch):
    kernel = anydsl.Kernel("k.c", "k")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    write_kernel(host, 1)
    with pytest.raises(anydsl.NotFoundError):
        stored(host, kernel)
    Path("../k.c").write_text(STORE["c"] % ("k", 2))
    assert stored(host, kernel) == 2


def test_names_that_c_code_has_registered(host):
    library = ctypes.CDLL(str(Path(anydsl.__file__).with_name("libruntime.so")))
    kernels = []
    for value in (1, 2):
        text = (STORE["c"] % ("k", value)).encode()
        assert library.anydsl_register_file(b"given.c", text, ctypes.c_size_t(len(text))) == 0
        kernels.append(anydsl.Kernel("given.c", "k"))
        assert stored(host, kernels[-1]) == value
    # As a kernel, this returns 0.
    assert library.anydsl_register_kernel(b"linked", b"k", ctypes.CDLL(None).sched_yield) == 0
    host.launch(anydsl.Kernel("linked", "k"), **ONE)
    host.synchronize()


def test_kernels_of_a_file_share_its_variables(host):
    Path("k.c").write_text(COUNTER)
    assert [stored(host, anydsl.Kernel("k.c", n)) for n in ("bump", "bump", "peek")] == [1, 2, 2]
    Path("k.c").write_text(COUNTER + "\n")
    assert stored(host, anydsl.Kernel("k.c", "peek")) == 0
    bump = anydsl.Kernel.from_source(COUNTER, "bump", language="c")
    assert stored(host, bump) == 1
    assert stored(host, anydsl.Kernel.from_source(COUNTER, "peek", language="c")) == 1
    assert [stored(host, one) for one in (copy.deepcopy(bump), pickle.loads(pickle.dumps(bump)))] == [2, 3]


def test_code_is_unloaded_after_its_last_kernel_and_launch(host, gate):
    source = """
        static int *out;
        __attribute__((destructor)) static void end(void) { *out = 2; }
        int k(void *const *a, const anydsl_block_t *b) { *(out = *(int **)a[0]) = 1; return 0; }"""
    out = np.zeros(1, np.int32)
    kernel = anydsl.Kernel.from_source(source, "k", language="c")
    host.callback(gate.wait)
    host.launch(kernel, out, **ONE)
    del kernel
    for i in range(16):  # The latest few are kept.
        anydsl.Kernel.from_source(f"// {i}", "k", language="c")
    gate.set()
    host.synchronize()
    assert out[0] in (1, 2)
    # A later load may be what frees it.
    stored(host, anydsl.Kernel(write_kernel(host, 1), "k"))
    assert out[0] == 2


def test_kernel_that_is_made_for_each_launch_is_loaded_once(host):
    counts = [stored(host, anydsl.Kernel.from_source(COUNTER, "bump", language="c")) for _ in "123"]
    assert counts == [counts[0], counts[0] + 1, counts[0] + 2]


def test_warnings_and_missing_functions(device):
    path = write_kernel(device, 1, "#warning look here\n")
    assert "look here" in anydsl.Kernel(path, "k").log(device)
    path.write_text(STORE[path.suffix[1:]] % ("present", 1))
    with pytest.raises(anydsl.NotFoundError, match="present"):
        stored(device, anydsl.Kernel(path, "absent"))


def test_cxx(host):
    source = '#include <algorithm>\nextern "C" ' + STORE["c"] % ("k", "std::max(7, 1)")
    assert stored(host, anydsl.Kernel.from_source(source, "k", language="cpp")) == 7


TYPED = """
    typedef struct { float x, y; } point;
    kernel void scalar(float a) {}
    kernel void whole(uint a) {}
    kernel void vector(float2 a) {}
    kernel void record(point a) {}
    kernel void floats(global float *a) {}
    kernel void vectors(global float4 *a) {}
    kernel void wholes(global int *a) {}
    kernel void shorts(global ushort *a) {}
    kernel void halves(global half *a) {}
    kernel void bytes(global uchar *a) {}
    kernel void anything(global void *a) {}
    kernel void records(global point *a) {}"""
TAKEN_AND_REFUSED = {
    "scalar": (["f4"], ["i4", "f8"]),
    "whole": (["u4", "i4"], ["f4"]),
    "vector": (["c8", "f4,f4"], ["f8", "i4,i4"]),
    "record": (["f4,f4"], ["f4,f4,f4"]),
    "floats": (["f4", "c8", "u1", "f4,f4,f4"], ["f8", "i4", "f2", "c16", "f8,f8"]),
    "vectors": (["f4", "f4,f4,f4,f4"], ["f8", "f4,f4,f4"]),
    "wholes": (["i4", "u4"], ["i8", "f4", "?"]),
    "shorts": (["i2", "f2"], ["i4"]),
    "halves": (["f2", "u2"], ["f4"]),
    "bytes": (["i1", "?", "f8", "f4,f4"], []),
    "anything": (["f8", "f4,f4"], []),
    "records": (["f4,f4", "f4", "c8", "u1"], ["f4,f4,f4", "f8,f8"]),
}


def test_types_that_the_kernel_declares(opencl):
    kernels = [anydsl.Kernel.from_source(TYPED, name, language="cl") for name in TAKEN_AND_REFUSED]
    for kernel, (name, (taken, refused)) in zip(kernels, TAKEN_AND_REFUSED.items(), strict=True):
        for dtype in taken + refused:
            is_array = name.endswith("s") or name == "anything"
            value = opencl.empty(16, dtype) if is_array else np.zeros((), dtype)[()]
            if dtype in taken:
                opencl.launch(kernel, value, grid=0, block=1)
            else:
                with pytest.raises(TypeError, match=r"argument 0 \(a\) must be"):
                    opencl.launch(kernel, value, grid=0, block=1)


def test_parameters_cannot_hide_a_wrong_type_but_void_can(opencl):
    with pytest.raises(TypeError, match="must be float32, but has dtype int32"):
        opencl.launch(anydsl.Kernel.from_source(TYPED, "scalar", "int32", language="cl"), 1, **ONE)
    bits = opencl.empty(1, np.float32)
    source = STORE["cl"] % ("k", "0x3f800000")
    opencl.launch(anydsl.Kernel.from_source(source, "k", "void*", language="cl"), bits, **ONE)
    assert bits.to_numpy()[0] == 1


def test_library_that_the_program_has_loaded_shares_its_variables(host):
    Path("shared.c").write_text(COUNTER.replace("const anydsl_block_t", "const void"))
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "shared.so", "shared.c"], check=True)
    ctypes.c_int.in_dll(ctypes.CDLL("./shared.so"), "total").value = 41
    out = host.empty(1, np.int32)
    host.launch(anydsl.Kernel("shared.so", "bump", "int32*"), out, **ONE)
    assert out.to_numpy()[0] == 42
