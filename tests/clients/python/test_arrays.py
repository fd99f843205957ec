import ctypes
import threading

import numpy as np
import pytest
from support import Foreign, host_kernel, saxpy

import anydsl_runtime as anydsl
from anydsl_runtime import _copy

GRID = np.arange(24, dtype=np.int32).reshape(4, 6)
DATA = {
    "plain": GRID,
    "strided": GRID[::-1, ::2],
    "fortran": np.asfortranarray(GRID),
    "big-endian": GRID.astype(">f8"),
    "read-only": np.frombuffer(b"abcd", np.uint8),
    "no axes": np.array(2.5, np.float16),
    "empty": np.zeros((3, 0), np.complex64),
    "structs": np.array([(1, 2.5)], np.dtype([("a", "i1"), ("b", ">f4")], align=True)),
    "list": [[True], [False]],
}


@pytest.mark.parametrize("memory", ["device", "pinned", "unified"])
@pytest.mark.parametrize("kind", DATA)
def test_round_trip(device, kind, memory):
    expected = np.asarray(DATA[kind])
    array = device.array(DATA[kind], memory=memory)
    assert (array.device, array.shape, array.nbytes) == (device, expected.shape, expected.nbytes)
    assert array.dtype == expected.dtype.newbyteorder("=")
    assert np.array_equal(array.to_numpy(), expected)
    assert np.array_equal(device.array(array).to_numpy(), expected)
    if memory != "device":
        assert np.array_equal(np.asarray(array), expected)


def test_bad_arrays_are_refused(host):
    for dtype in (object, "U3", "M8[s]", [("a", object)], "V0", ("f4", 3)):
        with pytest.raises(TypeError, match="dtype"):
            host.empty(1, dtype)
    with pytest.raises(TypeError, match="integer"):
        host.empty(1.5, np.int8)
    for shape, words in ((-1, "-1"), ((2**40, 2**40), "too large")):
        with pytest.raises(anydsl.InvalidArgumentError, match=words):
            host.empty(shape, np.int8)
    with pytest.raises(anydsl.InvalidArgumentError, match="byte order"):
        host.empty(1, ">i4")
    with pytest.raises(anydsl.InvalidArgumentError, match="'shared'"):
        host.empty(1, np.int8, memory="shared")


def test_a_shape_may_be_numpys(host):
    assert host.empty(np.array([2, 3]), np.int8).shape == (2, 3)


def test_the_host_cannot_view_device_memory(opencl):
    with pytest.raises(TypeError, match="to_numpy"):
        np.asarray(opencl.empty(1, np.int8))


def test_a_view_of_unified_memory_is_that_memory(device):
    x = device.array([1] * 8, np.float32, memory="unified")
    y = np.asarray(device.array([0] * 8, np.float32, memory="unified"))
    device.launch(saxpy(device), 2, x, y[4:], grid=4, block=4)
    device.synchronize()
    assert y.tolist() == [0] * 4 + [2] * 4
    assert np.asarray(x).ctypes.data == x.address != np.array(x).ctypes.data


def test_reading_waits_for_the_streams_that_use_the_array_only(device, gate):
    x, y = device.array([1], np.float32), device.array([1], np.float32)
    device.callback(gate.wait)
    stream = device.stream()
    for _ in range(100):
        stream.launch(saxpy(device), 1, x, y, grid=1, block=1)
    stream.close()
    assert y.to_numpy() == 101
    assert device.array([3]).to_numpy() == 3


def test_reading_does_not_wait_for_work_after_an_event_that_was_awaited(device, gate):
    target, stream = device.empty(GRID.shape, GRID.dtype, memory="pinned"), device.stream()
    stream.copy(GRID, target)
    copied = stream.record()
    stream.callback(gate.wait)
    copied.wait()
    assert np.array_equal(target, GRID)


def test_queued_copies(device):
    first, second = (device.empty(GRID.shape, GRID.dtype) for _ in range(2))
    result = np.zeros_like(GRID)
    with device.stream() as stream:
        stream.copy(GRID, first)
        stream.copy(first, second)
        stream.copy(second, result)
    assert np.array_equal(result, GRID)


def test_a_copy_between_devices_goes_on_the_targets(opencl):
    others = anydsl.devices("opencl")[1:]
    if not others:
        pytest.skip("there is only one OpenCL device")
    source, target = opencl.array(GRID), others[0].empty(GRID.shape, GRID.dtype)
    for queue in (opencl, anydsl.Device(), anydsl.Device().stream()):
        with pytest.raises(anydsl.InvalidArgumentError, match="target's device"):
            queue.copy(source, target)
    others[0].copy(source, target)
    assert np.array_equal(target.to_numpy(), GRID)


@pytest.mark.parametrize("memory", ["device", "pinned"])
@pytest.mark.parametrize("platform", ["host", "opencl"])
def test_a_copy_follows_the_default_stream_of_its_sources_device(opencl, gate, memory, platform):
    other = anydsl.devices(platform)[-1]
    if other == opencl:
        pytest.skip("there is only one OpenCL device")
    source, target = opencl.array([1], np.float32, memory=memory), other.empty(1, np.float32)
    opencl.callback(gate.wait)
    opencl.launch(saxpy(opencl), 2, source, source, grid=1, block=1)
    queue = opencl if (platform, memory) == ("host", "device") else other
    queue.copy(source, target)
    with pytest.raises(anydsl.WaitTimeoutError):
        queue.record().wait(0.02)
    gate.set()
    assert target.to_numpy() == 3


@pytest.mark.parametrize("is_huge", [False, True])
def test_an_upload_takes_the_values_at_the_call(device, gate, monkeypatch, is_huge):
    batch, targets = np.zeros(4), [device.empty(4, float) for _ in range(3)]
    device.callback(gate.wait)
    if is_huge:
        monkeypatch.setattr(_copy, "MAX_SNAPSHOT_BYTES", batch.nbytes - 1)
        threading.Timer(0.05, gate.set).start()
    for number, target in enumerate(targets):
        batch[:] = number
        device.copy(batch if number % 2 else Foreign(batch), target)
    batch[:] = -1
    gate.set()
    assert [target.to_numpy().tolist() for target in targets] == [[0] * 4, [1] * 4, [2] * 4]


@pytest.mark.parametrize("given", ["array", "address", "export"])
def test_an_upload_comes_after_the_work_that_still_writes_it(device, host, gate, given):
    ours, writer = host.array([1, 1], np.float32), host.stream()
    data = np.from_dlpack(ours) if given == "export" else np.ones(2, np.float32)
    written = {"array": data[1:], "address": ctypes.c_void_p(data[1:].ctypes.data), "export": ours}
    target = device.empty(2, np.float32)
    writer.callback(gate.wait)
    writer.launch(saxpy(host), 2, np.ones(2, np.float32), written[given], grid=1, block=1)
    if given == "export":
        device.wait_for(writer.record())
    device.copy(data, target)
    threading.Timer(0.05, gate.set).start()
    assert device.array(data[::-1], float).to_numpy().sum() == target.to_numpy().sum() == 4


def test_an_upload_comes_after_work_that_writes_through_a_structs_pointer(host, gate):
    class Output(ctypes.Structure):
        _fields_ = (("count", ctypes.c_int), ("data", ctypes.c_void_p))

    data, target = np.zeros(4, np.int32), host.empty(1, np.int32)
    kernel = host_kernel("((int **)args[0])[1][2] = 9; return 0;", "struct")
    host.callback(gate.wait)
    host.launch(kernel, Output(4, data.ctypes.data), grid=1, block=1)
    host.copy(data[2:3], target)
    gate.set()
    assert target.to_numpy() == 9


def test_masked_arrays_are_refused(device):
    masked, array = np.ma.masked_greater(np.float32([1, 9e36]), 100), device.empty(2, np.float32)
    for use in (
        lambda: device.array(masked),
        lambda: device.array([[masked], [masked]], float),
        lambda: device.array([1, np.ma.masked]),
        lambda: device.copy(masked, array),
        lambda: device.copy(array, masked),
        lambda: device.launch(saxpy(device), 1, masked, array, grid=1, block=1),
        lambda: anydsl.from_dlpack(masked),
    ):
        with pytest.raises(TypeError, match="masked array"):
            use()
    assert device.array(masked.filled(0)).to_numpy().tolist() == [1, 0]


def test_a_copy_converts_nothing(device):
    array = device.array(GRID)
    for other, words in (
        (GRID.astype(np.float32), "cannot copy"),
        (GRID.reshape(6, 4), "cannot copy"),
        (GRID.astype(">i4"), "byte order"),
    ):
        for pair in ((array, other), (other, array)):
            with pytest.raises(anydsl.InvalidArgumentError, match=words):
                device.copy(*pair)
    with pytest.raises(anydsl.InvalidArgumentError, match="read-only"):
        device.copy(array, np.broadcast_to(GRID, GRID.shape))
    with pytest.raises(TypeError, match="not list"):
        device.copy([1], array)
