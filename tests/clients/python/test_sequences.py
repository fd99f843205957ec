"""Capture, replay, updates and fusion."""

import gc
import weakref

import numpy as np
import pytest
from support import Foreign, failing, host_kernel, saxpy

import anydsl_runtime as anydsl

N = 128
SHAPE = {"grid": N, "block": 64}


def filled(device, *values):
    return [device.full(N, value, np.float32) for value in values]


def test_captured_work_runs_only_when_replayed(device):
    x, y, z = filled(device, 1, 2, 3)
    with device.stream() as stream:
        with stream.capture() as step, stream.range("left out"):
            stream.fill(x, 4)
            stream.launch(saxpy(device), 2, x, y, **SHAPE)
            stream.copy(y[::2], z[: N // 2])
        assert y.to_numpy()[0] == 2
        stream.replay(step)
        assert z.to_numpy()[0] == 10
    with device.capture(step):
        device.launch(saxpy(device), 1, x, z, **SHAPE)
    del x
    gc.collect()
    device.replay(step)
    assert z.to_numpy()[[0, -1]].tolist() == [22, 7]
    assert "['saxpy', 'saxpy'] and 2 copies" in repr(step)


def test_reading_waits_for_a_replay(device, gate):
    x, y = filled(device, 1, 2)
    with device.capture() as step:
        device.launch(saxpy(device), 2, x, y, **SHAPE)
    stream = device.stream()
    stream.callback(lambda: gate.wait(0.05))
    stream.replay(step)
    step.set_argument(0, 0, 100)
    del step
    assert y.to_numpy()[0] == 4


def test_updates_are_checked_and_let_go_of_the_old_array(device):
    x, y, other = filled(device, 1, 2, 10)
    with device.capture() as step:
        device.launch(saxpy(device), 2, x, y, **SHAPE)
    old = weakref.ref(x._buffer.region)
    step.set_argument(-1, 1, other)
    step.set_argument(0, 0 if device.platform == "host" else "a", 3)
    del x, other
    assert old() is None
    for argument, value in [(0, y), (1, 1.0), (1, device.zeros(N, np.float64))]:
        with pytest.raises(TypeError):
            step.set_argument(0, argument, value)
    for launch, argument in [(1, 0), (0, 3), (0, "nothing")]:
        with pytest.raises(ValueError):
            step.set_argument(launch, argument, 1)
    device.replay(step)
    assert y.to_numpy()[0] == 32


def test_accesses_fuse_and_updates_keep_that_right(device):
    x, y, z = filled(device, 1, 2, 3)
    with device.capture() as step:
        device.launch(saxpy(device), 2, x, y, **SHAPE)
        device.launch(saxpy(device), 2, y, z, **SHAPE)
    assert [it.group for it in step.explain()] == [0, 1]
    step.set_accesses(0, {1: "r", 2: ["r", "w"]})
    step.set_accesses(1, {1: "r", 2: anydsl.Access("rw")})
    first, second = step.explain()
    assert (first.kernel, second.group, second.why_split) == ("saxpy", 0, None)
    device.replay(step)
    assert z.to_numpy()[0] == 11

    step.set_argument(1, 2, large := device.zeros(2 * N, np.float32))
    step.set_argument(1, 2, z)
    assert step.explain()[1].group == 0 and not large.to_numpy().any()
    for access in (anydsl.Access("r", lo=[-1]), anydsl.Access("r", anywhere=True)):
        step.set_accesses(1, {1: access, 2: "rw"})
        assert step.explain()[1].why_split
    for wrong in ({0: "r"}, {1: "read"}, {1: anydsl.Access("r", hi=[0] * 4)}):
        with pytest.raises(ValueError):
            step.set_accesses(1, wrong)


def test_a_copy_reads_numpys_memory_at_each_replay(device, gate):
    values, (x, y) = np.zeros(N, np.float32), filled(device, 0, 0)
    with device.capture() as step:
        device.copy(values, x)
        device.launch(saxpy(device), 1, x, y, **SHAPE)
    for value in (1, 10):
        values[:] = value
        device.callback(lambda: gate.wait(0.02))
        device.replay(step)
    values[:] = 100
    assert y.to_numpy()[0] == 11


def test_borrowed_memory_outlives_the_sequence_until_the_replay_is_over(host, gate):
    class Copying(Foreign):
        def __dlpack__(self, **options):
            return self.array.copy().__dlpack__(**options)

    x, (y,) = np.ones(N, np.float32), filled(host, 0)
    with host.capture() as step:
        host.launch(saxpy(host), 1, Copying(np.full(N, 5, np.float32)), y, **SHAPE)
        host.launch(saxpy(host), 1, x, y, **SHAPE)
    step.set_argument(0, 0, 2)
    litter = [np.zeros(N, np.float32) for _ in range(8)]
    host.callback(gate.wait)
    host.replay(step)
    alive = weakref.ref(x)
    del x, step
    gc.collect()
    assert alive() is not None
    gate.set()
    assert y.to_numpy()[0] == 11 and litter


def test_what_cannot_be_captured_is_refused_and_the_stream_recovers(device):
    (x,) = filled(device, 1)
    with pytest.raises(ZeroDivisionError), device.capture() as step:
        for refused in (device.synchronize, device.record, lambda: device.callback(print)):
            with pytest.raises(ValueError, match="captur"):
                refused()
        with pytest.raises(ValueError, match="captur"), device.capture():
            pass
        device.fill(x, 2)
        raise ZeroDivisionError
    device.synchronize()
    device.replay(step)
    assert x.to_numpy()[0] == 2


def test_a_failed_replay_spoils_its_outputs(host):
    (x,) = filled(host, 1)
    with host.capture() as step:
        host.launch(failing(), grid=1, block=1)
        host.launch(host_kernel("return 0;"), x, grid=1, block=1)
    host.replay(step)
    for _ in range(2):
        with pytest.raises(anydsl.KernelError):
            x.to_numpy()
