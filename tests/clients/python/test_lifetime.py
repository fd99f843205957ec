"""Memory lives as long as queued work uses it, and no longer."""

import ctypes
import gc
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from support import eventually, failing, saxpy

import anydsl_runtime as anydsl
from anydsl_runtime import _buffer, _copy, _keepalive

ONE = {"grid": 1, "block": 1}


@pytest.fixture(autouse=True)
def no_cycle_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def live_bytes(device):
    library = ctypes.CDLL(str(Path(anydsl.__file__).with_name("libruntime.so")))
    stats = (ctypes.c_uint64 * 7)()
    assert library.anydsl_get_pool_stats(device.id, stats) == 0
    return stats[0]


def test_numpy_arrays_are_held_and_then_freed_without_a_wait(device, gate):
    whole, target = np.zeros(100, int), device.empty(50, int)
    alive = weakref.ref(whole)
    stream = device.stream()
    stream.callback(gate.wait)
    stream.copy(device.array(range(50, 100), int), whole[50:])
    stream.copy(whole[50:], target)
    del whole, stream
    gc.collect()
    assert alive() is not None
    gate.set()
    eventually(lambda: alive() is None)
    assert target.to_numpy().tolist() == list(range(50, 100))


def test_work_that_fails_or_is_refused_holds_nothing(host):
    for grid, error in ((1, anydsl.KernelError), ((1, 1, 3), anydsl.InvalidArgumentError)):
        array = np.zeros(1)
        alive = weakref.ref(array)
        with pytest.raises(error):
            host.launch(failing(), array, grid=grid, block=(1, 1, 1 if grid == 1 else 2))
            host.synchronize()
        del array
        gc.collect()
        assert alive() is None


def test_device_arrays_are_released_when_dropped_and_their_work_still_runs(device, gate):
    y = device.array([0], np.float32)
    before = live_bytes(device)
    device.callback(gate.wait)
    for value in range(10):
        device.launch(saxpy(device), 1, device.array([value], np.float32), y, **ONE)
    assert live_bytes(device) == before
    gate.set()
    assert y.to_numpy() == 45


def test_dropped_streams_and_callbacks_are_freed(host):
    array = host.array([0], np.float32)
    states, functions = weakref.WeakSet(), weakref.WeakSet()
    for _ in range(50):
        stream, function = host.stream(), lambda: None
        stream.launch(saxpy(host), 1, array, array, **ONE)
        stream.callback(function)
        stream.synchronize()
        states.add(stream._state)
        functions.add(function)
    del stream, function
    eventually(lambda: len(states) <= 1 and not functions)


def test_queueing_waits_while_a_stream_holds_too_much(host, gate, monkeypatch):
    monkeypatch.setattr(_keepalive, "MAX_KEPT_BYTES", 4000)
    stream, total, held = host.stream(), host.array([0], np.float32), []
    stream.callback(gate.wait)
    same = np.ones(250, np.float32)
    for _ in range(10):
        stream.launch(saxpy(host), 1, same, total, **ONE)

    def produce():
        for _ in range(20):
            array = np.ones(250, np.float32)
            stream.launch(saxpy(host), 1, array, total, **ONE)
            held.append(weakref.ref(array))

    producer = threading.Thread(target=produce)
    producer.start()
    eventually(lambda: len(held) == 3)
    producer.join(0.1)
    assert len(held) == 3
    gate.set()
    producer.join()
    assert total.to_numpy() == 30


def assert_stalls_after(count, gate, step):
    steps = []
    producer = threading.Thread(target=lambda: [steps.append(step()) for _ in range(20)])
    producer.start()
    eventually(lambda: len(steps) >= count)
    producer.join(0.1)
    assert len(steps) == count
    gate.set()
    producer.join()


def test_allocating_waits_while_work_keeps_dropped_arrays_alive(device, gate, monkeypatch):
    monkeypatch.setattr(_buffer, "MAX_PENDING_BYTES", 3 << 20)
    device.synchronize()
    total, frame = device.array([0], np.float32), np.ones(1 << 18, np.float32)
    device.callback(gate.wait)
    assert_stalls_after(
        4, gate, lambda: device.launch(saxpy(device), 1, device.array(frame), total, **ONE)
    )
    assert total.to_numpy() == 20


def test_uploads_on_a_stream_each_are_bounded_together(device, host, gate, monkeypatch):
    monkeypatch.setattr(_keepalive, "MAX_KEPT_BYTES", 4000)
    frame, target = np.ones(250, np.float32), device.empty(250, np.float32)
    held = host.stream()
    held.callback(gate.wait)
    opened = held.record()

    def upload():
        stream = device.stream()
        stream.wait_for(opened)
        stream.copy(frame, target)

    assert_stalls_after(4, gate, upload)
    device.synchronize()


def test_snapshots_have_one_bound_over_all_streams(host, gate, monkeypatch):
    monkeypatch.setattr(_copy, "MAX_SNAPSHOT_BYTES", 3 << 20)
    frame, target = np.ones(1 << 20, np.int8), host.empty(1 << 20, np.int8)
    streams = [host.stream() for _ in range(20)]
    for stream in streams:
        stream.callback(gate.wait)
    turns = iter(streams)
    assert_stalls_after(3, gate, lambda: next(turns).copy(frame, target))
    host.synchronize()


def test_arrays_that_callbacks_keep_count_too(host, gate, monkeypatch):
    monkeypatch.setattr(_keepalive, "MAX_KEPT_BYTES", 4000)
    stream = host.stream()
    stream.callback(gate.wait)

    def step():
        ours, numpys = host.empty(500, np.int8), np.ones(500, np.int8)
        stream.callback(lambda bound=ours: (bound, numpys))

    assert_stalls_after(4, gate, step)
    stream.synchronize()


def test_an_interrupted_launch_holds_its_array_until_the_work_is_over(host, gate, monkeypatch):
    def interrupt(*arguments):
        monkeypatch.undo()
        raise KeyboardInterrupt

    array, total = np.ones(1, np.float32), host.array([0], np.float32)
    alive = weakref.ref(array)
    host.callback(gate.wait)
    monkeypatch.setattr(_keepalive.FenceQueue, "place", interrupt)
    with pytest.raises(KeyboardInterrupt):
        host.launch(saxpy(host), 1, array, total, **ONE)
    del array
    gc.collect()
    assert alive() is not None
    gate.set()
    eventually(lambda: alive() is None)
    assert total.to_numpy() == 1
