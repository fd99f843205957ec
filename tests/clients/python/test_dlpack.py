import weakref

import numpy as np
import pytest
from support import Foreign, eventually, saxpy

import anydsl_runtime as anydsl
from anydsl_runtime import _dlpack

needs_version_1 = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy's DLPack is older than 1.0"
)


class Legacy(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("producer", [Foreign, Legacy])
def test_import_shares_the_memory(host, producer):
    x, y = np.ones((2, 1, 2), np.float32), np.zeros((2, 2), np.float32)
    imported = anydsl.from_dlpack(producer(y))
    assert (imported.device, imported.shape, imported.address) == (host, (2, 2), y.ctypes.data)
    host.launch(saxpy(host), 3, producer(x), imported, grid=4, block=1)
    assert imported.to_numpy().tolist() == y.tolist() == [[3, 3], [3, 3]]


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "complex128"])
def test_copies_take_foreign_arrays(device, dtype):
    source, result = np.arange(5).astype(dtype), np.zeros(5, dtype)
    device.copy(device.array(Foreign(source)), Foreign(result))
    device.synchronize()
    assert np.array_equal(result, source)


def test_an_import_lasts_as_long_as_its_work(host, gate):
    x = np.ones(1, np.float32)
    alive = weakref.ref(x)
    host.callback(gate.wait)
    host.launch(saxpy(host), 1, Foreign(x), anydsl.from_dlpack(Foreign(x)), grid=1, block=1)
    del x
    assert alive() is not None
    gate.set()
    eventually(lambda: alive() is None)


def test_byte_offset():
    data = np.arange(4, dtype=np.int16)
    assert anydsl.from_dlpack(Foreign(data[:2], byte_offset=4)).to_numpy().tolist() == [2, 3]


def test_strided_imports_are_views(host):
    data = np.arange(16).reshape(4, 4)
    for strided in (data.T, data[:, :2], data[::-1]):
        assert np.array_equal(host.array(Foreign(strided)).to_numpy(), strided)
        imported = anydsl.from_dlpack(Foreign(strided))
        imported[1, 1] = -strided[1, 1]
        assert np.array_equal(imported.to_numpy(), strided)
        assert np.from_dlpack(imported).strides == strided.strides


def test_imports_that_are_refused(host):
    data = np.zeros((4, 4), np.uint16)
    with pytest.raises(TypeError, match="4 bits"):
        anydsl.from_dlpack(Foreign(data, bits=4))
    elsewhere = Foreign(data)
    elsewhere.__dlpack_device__ = lambda: (_dlpack.ROCM, 0)
    with pytest.raises(anydsl.UnsupportedError, match="device type 10"):
        anydsl.from_dlpack(elsewhere)


@needs_version_1
def test_read_only_stays_so(host):
    imported = anydsl.from_dlpack(Foreign(np.frombuffer(bytes(4), np.float32)))
    assert not np.from_dlpack(imported).flags.writeable
    assert not np.asarray(imported).flags.writeable
    with pytest.raises(BufferError):
        imported.__dlpack__()  # The old capsule cannot say so.
    with pytest.raises(anydsl.InvalidArgumentError, match="argument 2 is read-only"):
        host.launch(saxpy(host), 1, imported, imported, grid=1, block=1)


@pytest.mark.parametrize("consumer", [lambda array: array, Legacy])
@pytest.mark.parametrize("memory", ["pinned", "unified"])
def test_export_follows_the_work_and_outlives_the_array(device, memory, consumer):
    x, y = (device.array([1], np.float32, memory=memory) for _ in range(2))
    stream = device.stream()
    for _ in range(100):
        stream.launch(saxpy(device), 1, x, y, grid=1, block=1)
    view = np.from_dlpack(consumer(y))
    assert (view[0], view.ctypes.data) == (101, y.address)
    del y
    device.synchronize()
    assert device.array([0], np.float32, memory=memory).address != view.ctypes.data


@needs_version_1
def test_export_of_a_copy(device):
    array = device.array([1, 2])
    copied = np.from_dlpack(array, device="cpu", copy=True)
    assert copied.tolist() == [1, 2] and copied.ctypes.data != array.address


@needs_version_1
@pytest.mark.parametrize("copy", [True, False, None])
@pytest.mark.parametrize("memory", ["device", "pinned"])
def test_only_a_copy_says_that_it_is_one(device, memory, copy):
    array = device.array([1, 2], memory=memory)
    places = {array.__dlpack_device__(), (_dlpack.CPU, 0)}
    for place in places - {(_dlpack.OPENCL, 0), (_dlpack.ROCM, 0)}:
        must_copy = place != array.__dlpack_device__()
        if copy is False and must_copy:
            continue
        capsule = array.__dlpack__(max_version=(1, 0), dl_device=place, copy=copy)
        managed = _dlpack.versioned_tensor(capsule)
        is_copy = managed.tensor.data != array.address
        assert is_copy == bool(copy or must_copy)
        assert managed.flags == (2 if is_copy else 0)  # DLPACK_FLAG_BITMASK_IS_COPIED


def test_opencl_buffers_are_not_exported(opencl):
    array = opencl.array([1])
    with pytest.raises(BufferError, match="pinned"):
        array.__dlpack__()
    with pytest.raises(BufferError, match="without a copy"):
        array.__dlpack__(dl_device=(_dlpack.CPU, 0), copy=False)
