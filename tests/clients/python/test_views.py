"""Views, assignment and fills, compared with NumPy."""

import copy
import itertools
import math
import operator
import random
import threading

import numpy as np
import pytest
from support import failing, run_script, saxpy

import anydsl_runtime as anydsl
from anydsl_runtime import _preview

ONE = {"grid": 1, "block": 1}
DTYPES = ["u1", "i2", "f4", "f8", "c16", "f4,f4,f4"]
ROUNDS = 60


def random_values(rng, shape, dtype):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # No byte makes a float infinite or not a number.
    data = np.frombuffer(rng.randbytes(size), np.uint8) & 0x3F
    return data.view(dtype).reshape(shape)


def random_slice(rng, size, length):
    step = rng.choice([s for s in (1, 1, 2, 3) if (length - 1) * s < size] or [1])
    start = rng.randint(0, size - (length - 1) * step - 1) if length else rng.randint(0, size)
    taken = range(start, start + length * step, step)[:: rng.choice([1, 1, -1])]
    if length == 0:
        return slice(start, start)
    return slice(taken.start, None if taken.stop < 0 else taken.stop, taken.step)


def random_index(rng, shape):
    items = [
        rng.randrange(-size, size)
        if size and rng.random() < 0.2
        else random_slice(rng, size, rng.choice([size, rng.randint(0, size), (size + 1) // 2]))
        for size in shape
    ]
    start = rng.randint(0, len(items))
    items[start : start + rng.choice([0, 0, 1, 2])] = [...]
    if rng.random() < 0.2:
        items.insert(rng.randint(0, len(items)), None)
    return tuple(items)


def random_pair(rng, device, memory):
    shape = tuple(rng.choice([0, *range(1, 10), *range(1, 10)]) for _ in range(rng.randint(0, 4)))
    expected = random_values(rng, shape, rng.choice(DTYPES)).copy()
    return device.array(expected, memory=memory), expected


def random_views(rng, ours, theirs):
    for _ in range(rng.randint(1, 2)):
        index = random_index(rng, theirs.shape)
        ours, theirs = ours[index], theirs[index]
        if rng.random() < 0.3:
            order = rng.sample(range(theirs.ndim), theirs.ndim)
            ours, theirs = ours.transpose(order), theirs.transpose(order)
    return ours, theirs


def assert_same(ours, theirs):
    values = ours.to_numpy()
    assert (ours.shape, ours.dtype, ours.size) == (theirs.shape, theirs.dtype, theirs.size)
    assert values.flags.c_contiguous and values.shape == theirs.shape
    assert values.tobytes() == theirs.tobytes()


@pytest.fixture(params=["device", "unified"])
def memory(request):
    return request.param


def test_views_read_as_numpys(device, memory):
    for rng in map(random.Random, range(ROUNDS)):
        ours, theirs = random_views(rng, *random_pair(rng, device, memory))
        assert_same(ours, theirs)
        for duplicate in (ours.copy(), device.array(ours)):
            assert_same(duplicate, theirs)
        result = np.zeros(theirs.shape[::-1], theirs.dtype).T
        device.copy(ours, result)
        device.synchronize()
        assert result.tobytes() == theirs.tobytes()
        if memory == "unified":
            assert np.asarray(ours).tobytes() == theirs.tobytes()


def test_writes_to_views_are_as_numpys(device, memory):
    for rng in map(random.Random, range(2 * ROUNDS)):
        whole, expected = random_pair(rng, device, memory)
        ours, theirs = random_views(rng, whole, expected)
        way = rng.choice(["fill", "queued fill", "numpy", "array", "queued numpy", "queued array"])
        shape = theirs.shape
        if way.endswith("fill"):
            shape = ()
        elif not way.startswith("queued"):
            shape = tuple(rng.choice([size, size, 1]) for size in shape)[rng.choice([0, 0, 1]) :]
        values = random_values(rng, shape, theirs.dtype)
        given = device.array(values) if way.endswith("array") else values
        if shape and rng.random() < 0.4:
            values, given = values[..., ::-1], given[..., ::-1]
        theirs[...] = values
        if way == "fill":
            ours.fill(values[()])
        elif way == "queued fill":
            device.fill(ours, values[()])
        elif way.startswith("queued"):
            device.copy(given, ours)
        else:
            ours[...] = given
        assert_same(whole, expected)


def test_overlapping_views_are_read_before_they_are_written(device, memory):
    for rng in map(random.Random, range(ROUNDS)):
        ours, theirs = random_pair(rng, device, memory)
        lengths = [rng.randint((size + 1) // 2, size) for size in theirs.shape]
        source, target = (
            (*map(random_slice, itertools.repeat(rng), theirs.shape, lengths), ...) for _ in "st"
        )
        theirs[target] = theirs[source].copy()
        if rng.random() < 0.5:
            ours[target] = ours[source]
        else:
            device.copy(ours[source], ours[target])
        assert_same(ours, theirs)


def test_a_reshape_is_a_view_wherever_numpys_is(host):
    views = refusals = 0
    for rng in map(random.Random, range(4 * ROUNDS)):
        ours, theirs = random_views(rng, *random_pair(rng, host, "device"))
        first = rng.choice([n for n in range(1, theirs.size + 1) if theirs.size % n == 0] or [3])
        shape = rng.choice([(-1,), (first, -1), (1, first, 1, -1), (*theirs.shape, 1)])
        expected = theirs.reshape(shape)
        if expected.size == 0 or np.shares_memory(expected, theirs):
            views += 1
            assert_same(ours.reshape(shape), expected)
            assert ours.reshape(*shape).address == ours.address
        else:
            refusals += 1
            with pytest.raises(ValueError, match=r"reshape its copy\(\)"):
                ours.reshape(shape)
    assert views > ROUNDS and refusals > 5


def test_long_reversals_and_broadcasts(device):
    expected = np.arange(300 * 200, dtype=np.float32).reshape(300, 200)
    ours = device.array(expected)
    for array in (ours, expected):
        flat = array.reshape(-1)
        flat[:] = flat[::-1]
        array[1:] = array[0]
        array[:, 5:] = array[:, 3:4]
        array[:200] = array[:200].T
    assert_same(ours, expected)


def test_elements_and_conversions(device):
    array = device.zeros((2, 3), np.int32)
    array[0] = [1.9, 2, 3]
    array[1, -1] = 7
    array[1, :2] = device.array([[4.0, 5.0]])
    assert type(array[1, 2]) is np.int32 and array[1, 2] == 7
    assert [list(row) for row in array] == [[1, 2, 3], [4, 5, 7]] and len(array) == 2
    assert_same(array.view(np.uint8), array.to_numpy().view(np.uint8))
    assert_same(array.T.view(np.float32), array.to_numpy().T.view(np.float32))
    with pytest.raises(ValueError, match="last axis"):
        array.view(np.int64)


def test_comparisons_and_truth_are_numpys(device):
    values = np.array([[0, 1, np.nan], [3, 0, 5]], np.float32)
    array = device.array(values)
    for compare in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
        assert (compare(array.T, 1) == compare(values.T, 1)).all()
        assert (compare(0, array) == compare(0, values)).all()
        assert (compare(array, array[0]) == compare(values, values[0])).all()
    assert 5 in array and 4 not in array and array in [None, array] and array in {array}
    assert array[1, :1] and not array[0, 0, ...]
    assert np.array_equal(array, values, equal_nan=True) and np.array_equiv(0, array[:1, :1])
    assert np.shape(array) == (2, 3) and bytes(array.T) == values.T.tobytes()
    for ambiguous in (array, array[:0]):
        with pytest.raises(ValueError, match="ambiguous"):
            bool(ambiguous)


def test_a_write_that_would_be_lost_or_wrong_is_refused(device):
    array, records = device.zeros(2, np.int8), device.zeros(2, "f4,f4,f4")
    with pytest.raises(TypeError, match="no arithmetic"):
        array += np.ones(2, np.int8)
    with pytest.raises(ValueError, match="NaN"):
        array[0] = np.float32("nan")
    for record in (records[0], *records):
        with pytest.raises(ValueError, match="read-only"):
            record["f0"] = 1
    whole = np.ones(2, [("id", "i4"), ("at", records.dtype)])
    part = whole["at"][["f0", "f2"]]
    with pytest.raises(ValueError, match="some fields"):
        device.copy(device.zeros_like(part), part)
    device.copy(records, whole["at"])
    device.synchronize()
    assert whole.tolist() == [(1, (0, 0, 0))] * 2


def test_indices_and_values_that_are_refused(host):
    array = host.zeros((2, 3))
    for index in (2, (0, -4), (0, 0, 0), (..., ...), [0], True, 1.0, np.array([0]), array):
        with pytest.raises(IndexError):
            array[index]
    with pytest.raises(ValueError, match="broadcast"):
        array[...] = [1, 2]
    with pytest.raises(ValueError, match="one element"):
        array.fill([1, 2, 3])
    with pytest.raises(ValueError, match="no order"):
        array.transpose(0, 0)
    with pytest.raises(ValueError, match="reshape"):
        array.reshape(4)
    constant = anydsl.from_dlpack(np.frombuffer(bytes(8)))
    for write in (lambda: constant.fill(1), lambda: host.fill(constant, 1)):
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert not array.to_numpy().any()


def test_zeros_and_full(device, memory):
    device.full(64, -1, np.int8, memory=memory)  # This leaves the pool something to reuse.
    assert_same(device.zeros((2, 4), memory=memory), np.zeros((2, 4)))
    assert_same(device.zeros_like(np.ones(5, "f4,u1")), np.zeros(5, "f4,u1"))
    for arguments in (((3,), 7), ((2, 2), -0.0, "f4"), ((2, 3), [1, 2, 3]), ((), 1j), ((0, 2), 1)):
        assert_same(device.full(*arguments, memory=memory), np.full(*arguments))


def test_a_write_comes_between_the_work_of_any_streams(device, gate):
    x, y = device.full(1, 1, np.float32), device.zeros(1, np.float32)
    reader, later = device.stream(), device.stream()
    reader.callback(gate.wait)
    reader.launch(saxpy(device), 1, x, y, **ONE)
    threading.Timer(0.05, gate.set).start()
    x[0] = 10
    later.launch(saxpy(device), 1, x, y, **ONE)
    assert y[0] == 11


def test_transpose_takes_what_numpy_does(device):
    array = device.zeros((2, 3, 4), np.int16)
    assert array.transpose(None).shape == array.transpose().shape == (4, 3, 2)
    assert array.transpose(np.array([1, -1, 0])).shape == (3, 4, 2) and array.itemsize == 2
    assert array[0, 0, 0, ...].transpose(()).shape == ()


def test_a_write_that_would_escape_a_capture_is_refused(device):
    array = device.zeros(6, np.int32)
    with device.stream() as stream:
        with stream.capture() as sequence:
            stream.fill(array[::2], 5)
            stream.copy(array[::2], array[1::2])
            for escape in (lambda: array.fill(1), array.copy):
                with pytest.raises(anydsl.InvalidArgumentError, match="not be captured"):
                    escape()
        assert not array.to_numpy().any()
        stream.replay(sequence)
        assert array.to_numpy().tolist() == [5] * 6


def test_a_fill_mends_a_spoiled_array(host):
    array = host.zeros(4)
    host.launch(failing(), array, **ONE)
    assert "unreadable" in repr(array)
    for read in (host.synchronize, array[::2].to_numpy, array.copy):
        with pytest.raises(anydsl.KernelError):
            read()
    array.fill(2)
    assert array[3] == 2


def test_kernels_take_contiguous_views_and_say_why_not_others(device):
    kernel, x = saxpy(device), device.full(4, 1, np.float32)
    for memory in ("device", "unified"):
        y = device.zeros((3, 4), np.float32, memory=memory)
        device.launch(kernel, 1, x.reshape(2, 2), y[0], grid=4)
        with pytest.raises(anydsl.InvalidArgumentError, match=r"argument 2.*strides \(16,\)"):
            device.launch(kernel, 1, x, y[:, 0], grid=3)
        if (device.platform, memory) == ("opencl", "device"):
            with pytest.raises(anydsl.InvalidArgumentError, match="offset of 32 bytes.*OpenCL"):
                device.launch(kernel, 2, x, y[2], grid=4)
            with pytest.raises(anydsl.InvalidArgumentError, match="no address"):
                _ = y[2].address
        else:
            device.launch(kernel, 2, x, y[2], grid=4)
            assert y[:, 3].to_numpy().tolist() == [1, 0, 2]


def test_copies_are_independent_and_views_keep_their_memory(device):
    array = device.array([1, 2, 3], memory="pinned")
    first, second = copy.deepcopy([array, array])
    shallow, view = copy.copy(array), array[1:]
    array.fill(9)
    del array
    device.zeros(3, int, memory="pinned")
    assert first is second and (first.device, first.memory) == (device, "pinned")
    assert list(first) == list(shallow) == [1, 2, 3] and list(view) == [9, 9]


def test_repr(device, gate, monkeypatch):
    for values in (np.arange(6).reshape(2, 3), np.arange(6000).reshape(2, 30, 100)[:, ::-1]):
        label = f"Array of int64, shape {values.shape}, on {device!r}"
        assert repr(device.array(values)) == f"<{label}:\n{values}>"
    array = device.zeros(2, np.int8, memory="pinned")
    device.callback(gate.wait)
    device.fill(array, 3)
    monkeypatch.setattr(_preview, "PATIENCE_S", 0.01)
    assert "pinned" in repr(array) and "in use by queued work" in repr(array)
    monkeypatch.setattr(_preview, "PATIENCE_S", 60)
    gate.set()
    assert repr(array).endswith("[3 3]>")


def test_an_allocation_collects_garbage_before_it_fails():
    assert run_script("""
        import gc, resource
        host = anydsl.Device()
        host.zeros(1)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**30,) * 2)
        gc.disable()
        for _ in range(10):
            cycle = [host.empty(2**28, np.uint8)[1:]]
            cycle.append(cycle)
        try:
            kept = [host.empty(2**28, np.uint8) for _ in range(10)]
        except anydsl.OutOfMemoryError:
            print("full")
    """) == ("full\n", "")
