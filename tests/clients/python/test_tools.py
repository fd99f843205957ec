"""Traces, artifacts, packed calls, benchmarks' hooks, and the runtime's settings."""

import ctypes
import json
import pickle
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from support import LANGUAGES, ROOT, failing, saxpy

import anydsl_runtime as anydsl

SHAPE = {"grid": 64, "block": 64}

PACKED = """
#include <stdint.h>
#include <string.h>
typedef union { int64_t i; double f; void *p; } value;
typedef struct { float *data; int type, id, ndim; uint8_t code, bits; int64_t *shape; } tensor;
#define PACKED(name) int name(value *args, int *codes, int n, value *ret, int *code, int *context)
PACKED(echo) { *ret = args[0]; *code = codes[0]; return n != 1; }
PACKED(version) { ret->i = VERSION; *code = 0; return 0; }
PACKED(greet) { static struct { char *s; size_t n; } b = {"a\\0b", 3}; ret->p = &b; *code = 12; return 0; }
PACKED(size) { ret->i = ((size_t *)args[0].p)[1]; *code = 0; return 0; }
PACKED(last) { tensor *t = args[0].p; t->data[t->shape[0] * t->shape[1] - 1] = t->bits; return 0; }
PACKED(peek) { ret->i = *context; *code = 0; return 0; }
int increase(int *context) { ++*context; return 0; }
"""

HOOKS = {
    "c": """
        int set(void *const *args, const void *block) { **(int **)args[0] = 100; return 0; }
        int add(void *const *args, const void *block) { **(int **)args[0] += *(int *)args[1]; return 0; }
        int negate(void *const *args, const void *block) { **(int **)args[0] *= -1; return 0; }""",
    "cl": """
        kernel void set(global int *x) { *x = 100; }
        kernel void add(global int *x, int step) { *x += step; }
        kernel void negate(global int *x) { *x *= -1; }""",
}
HOOKS["cu"] = HOOKS["cl"].replace("global ", "").replace("kernel", "__global__")


def packed(name, version=1):
    return anydsl.Kernel.from_source(PACKED, name, language="c", flags=f"-DVERSION={version}")


@pytest.mark.usefixtures("command")
def test_a_trace_holds_just_its_block_and_draws_itself(device, tmp_path):
    x, name = device.zeros(64, np.float32), "<b>&$ \N{GREEK SMALL LETTER MU}"
    for count in (2, 3):
        device.launch(saxpy(device), 1, x, x, **SHAPE)
        device.synchronize()
        with anydsl.trace() as trace:
            stream = device.stream()
            with stream.range(name):
                for _ in range(count):
                    stream.launch(saxpy(device), 1, x, x, **SHAPE)
            with pytest.raises(ValueError, match="has ended"):
                print(trace)
        counts = {one["name"]: one["count"] for one in trace.activities}
        assert counts == {"saxpy": count, name: 1}
    assert name in str(trace) and name in {event["name"] for event in trace.events}
    page = ElementTree.fromstring(trace._repr_html_())
    assert name in [cell.text for cell in page.iter("td")] and page.find("{*}svg") is not None
    trace.save(tmp_path / "trace.json")
    trace.save(tmp_path / "trace.svg")
    assert json.loads((tmp_path / "trace.json").read_bytes()) == trace.events
    assert (tmp_path / "trace.svg").read_text("utf-8") == trace._repr_svg_()


@pytest.mark.usefixtures("command")
def test_a_trace_ends_with_a_failure_and_may_be_empty(host):
    with pytest.raises(anydsl.KernelError), anydsl.trace() as trace:
        host.launch(failing(), grid=1, block=1)
    assert "work" in str(trace)
    with anydsl.trace() as trace, pytest.raises(ValueError, match="already"), anydsl.trace():
        pass
    assert trace.activities == [] and trace._repr_svg_() is None and trace._repr_html_()


def test_artifacts(device, tmp_path):
    file = ROOT / "examples/kernels" / f"saxpy.{LANGUAGES[device.platform]}"
    artifact = anydsl.compile(file, device, flags=["-DUNUSED"], diagnostic_id="mine")
    assert artifact.kernels == ["saxpy"] and artifact.data and artifact.format in repr(artifact)
    artifact.save(tmp_path / "saved")
    x = device.full(64, 1, np.float32)
    kept = pickle.loads(pickle.dumps(artifact.kernel("saxpy")))
    for kernel in (anydsl.Kernel(tmp_path / "saved", "saxpy"), kept):
        device.launch(kernel, np.float32(2), x, x, **SHAPE)
    assert x.to_numpy()[0] == 9
    with pytest.raises(anydsl.NotFoundError, match="mine"):
        artifact.kernel("other").info(device)


def test_compiling_sees_edits(host, tmp_path):
    file = tmp_path / "my file.c"
    for name in ("first", "second", "first"):
        file.write_text(f"int {name}(void) {{ return 0; }}")
        assert anydsl.compile(file, "host").kernels == [name]
    before = anydsl.Kernel(file, "first")
    file.write_text("\nwrong")
    with pytest.raises(anydsl.CompileError, match=r"my file\.c:2"):
        anydsl.compile(file, host)
    assert anydsl.compile(before, host).kernels == ["first"]


def test_packed_calls_take_and_give_each_kind_of_value(device):
    echo = packed("echo")
    for value in (None, True, -(2**63), 0.1, "\N{DEGREE SIGN}C"):
        result = device.call_packed(echo, value).result()
        assert result == value and type(result) is type(value)
    assert device.call_packed(echo, ctypes.c_void_p(8)).result().value == 8
    assert device.call_packed(echo, np.dtype("f2")).result() == 2 | 16 << 8 | 1 << 16
    assert device.call_packed(packed("size"), b"a\0b").result() == 3
    assert device.call_packed(packed("greet")).result() == b"a\0b"
    array = device.zeros((2, 3), np.float32, memory="pinned")
    device.call_packed(packed("last"), array)
    assert array.to_numpy()[1, 2] == 32
    for wrong, kind in [(2**63, ValueError), ([], TypeError), (np.zeros(9)[::2], ValueError)]:
        with pytest.raises(kind, match="argument 0"):
            device.call_packed(echo, wrong)


def test_packed_calls_see_edits_and_report_failures(host, tmp_path):
    file = tmp_path / "version.c"
    file.write_text('#include "version.h"' + PACKED)
    for version in (1, 22):
        (tmp_path / "version.h").write_text(f"#define VERSION {version}")
        assert host.call_packed(anydsl.Kernel(file, "version")).result() == version
    for version in (1, 2):
        (tmp_path / "built.so").write_bytes(anydsl.compile(packed("", version), host).data)
        assert host.call_packed(anydsl.Kernel(tmp_path / "built.so", "version")).result() == version
    with host.stream() as stream:
        results = [stream.call_packed(packed("echo"), *values) for values in ([1, 2], [3])]
        for result in [*results, *results]:
            with pytest.raises(anydsl.KernelError, match="echo"):
                result.result()


def test_a_context_surrounds_packed_calls(host, tmp_path):
    (tmp_path / "hooks.so").write_bytes(anydsl.compile(packed(""), host).data)
    increase, count = ctypes.CDLL(str(tmp_path / "hooks.so")).increase, ctypes.c_int(10)
    with host.context(ctypes.pointer(count), open=increase, deactivate=increase):
        results = [host.call_packed(packed("peek")) for _ in range(2)]
    host.synchronize()
    assert [result.result() for result in results] == [11, 12] and count.value == 13
    with pytest.raises(TypeError, match="open"), host.context(open=print):
        pass


def test_a_benchmarks_setup_and_cleanup(device):
    language = LANGUAGES[device.platform]
    add = anydsl.Kernel.from_source(HOOKS[language], "add", language=language)
    other = anydsl.Kernel.from_source(HOOKS[language], "set", language=language, flags="-DOTHER")
    x = device.zeros(1, np.int32)

    def run(**hooks):
        assert device.benchmark(add, x, np.int32(1), grid=1, iterations=3, **hooks).iterations == 3
        return x.to_numpy()[0]

    assert run(setup="set", cleanup=add.module.kernel("negate")) == -104
    assert run(setup=anydsl.Hook(other, every_run=True)) == 101
    seen = []
    assert run(
        setup=lambda: device.fill(x, len(seen)), cleanup=lambda: seen.append(x.to_numpy()[0])
    )
    assert seen == [1, 2, 3, 4]
    with pytest.raises(ZeroDivisionError):
        run(setup=lambda: 1 / 0)
    with pytest.raises(anydsl.NotFoundError, match="missing"):
        run(cleanup="missing")
    assert x.to_numpy()[0] == 4


def test_limits_pools_and_times(device):
    limits = device.limits
    assert limits.memory_bytes > limits.shared_bytes > 0 and limits.block[0] <= limits.block_items
    limit = device.pool_stats().limit_bytes
    device.empty(1 << 16, np.uint8)
    while device.pool_stats().pending_bytes > 0:  # Any device's streams may hold it back.
        time.sleep(0.001)
    assert device.pool_stats().cached_bytes >= 1 << 16
    device.trim_pool()
    device.set_pool_limit(4096)
    assert (device.pool_stats().cached_bytes, device.pool_stats().limit_bytes) == (0, 4096)
    device.set_pool_limit(limit)
    assert abs(device.record().time_ns - time.monotonic_ns()) < 60e9


def test_the_kernel_cache(host, tmp_path):
    anydsl.set_cache_directory(tmp_path)
    try:
        anydsl.compile(packed(""), host)
        stats = anydsl.cache_stats()
        assert stats.directory == tmp_path and stats.entries > 0
        anydsl.trim_cache()
        assert anydsl.cache_stats().bytes == 0
    finally:
        anydsl.set_cache_directory(None)
    assert anydsl.library.anydsl_device_count(0) == 1


def test_a_stream_on_a_native_queue(opencl):
    x = opencl.full(64, 1, np.float32)
    with opencl.stream() as owner, opencl.stream(owner.native_handles().queue) as stream:
        assert stream.native_handles() == owner.native_handles()
        stream.launch(saxpy(opencl), 2, x, x, **SHAPE)
    assert x.to_numpy()[0] == 3


@pytest.mark.usefixtures("command", "opencl")
@pytest.mark.parametrize("name", ["vector_add", "matmul", "reduction", "stencil", "tuning"])
def test_examples(name):
    command = [sys.executable, ROOT / "examples/python" / f"{name}.py"]
    assert "correct on" in subprocess.check_output(command, text=True)
