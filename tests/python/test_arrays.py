import numpy as np
import pytest
from support import saxpy

import anydsl_runtime as anydsl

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


def test_a_copy_converts_nothing(device):
    array = device.array(GRID)
    for other, words in (
        (GRID.astype(np.float32), "cannot copy"),
        (GRID.reshape(6, 4), "cannot copy"),
        (np.asfortranarray(GRID), "not C-contiguous"),
        (GRID.astype(">i4"), "byte order"),
    ):
        for pair in ((array, other), (other, array)):
            with pytest.raises(anydsl.InvalidArgumentError, match=words):
                device.copy(*pair)
    with pytest.raises(anydsl.InvalidArgumentError, match="read-only"):
        device.copy(array, np.broadcast_to(GRID, GRID.shape))
    with pytest.raises(TypeError, match="not list"):
        device.copy([1], array)
