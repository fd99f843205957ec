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


@pytest.mark.parametrize(
    ("name", "code", "bits"),
    [("bfloat16", 4, "u2"), ("float8_e4m3fn", 10, "u1"), ("dlpack5_32x1", 5, "u4")],
)
def test_types_that_numpy_lacks(device, host, name, code, bits):
    data = np.arange(60, 66, dtype=bits)
    array = device.array(Foreign(data, code=code))
    assert name in repr(array) and array.dtype == device.zeros(1, name).dtype
    array[:2] = array[4:]
    assert list(array.view(bits)) == [64, 65, 62, 63, 64, 65]
    device.copy(array[::-1], Foreign(data, code=code))
    device.synchronize()
    assert data.tolist() == [65, 64, 63, 62, 65, 64]
    capsule = host.array(array).__dlpack__()
    tensor = _dlpack.open_capsule(capsule)[0]
    assert (tensor.code, tensor.bits, tensor.shape[0]) == (code, 8 * data.itemsize, 6)
    with pytest.raises(ValueError, match=f"cannot copy {name}"):
        device.copy(array, data)
    with pytest.raises(TypeError, match=f"not an array of {name}"):
        device.launch(saxpy(device), 1, array, array, grid=1)


def test_bits_are_never_taken_for_values(host):
    array = anydsl.from_dlpack(Foreign(np.ones(2, np.uint32), code=5))
    for convert in (
        lambda: array.fill(1),
        lambda: array.fill(np.float32(1)),
        lambda: host.array(array, np.float32),
        lambda: host.zeros(2).__setitem__(..., array),
    ):
        with pytest.raises(TypeError, match="cannot convert"):
            convert()


def test_a_kernel_that_declares_its_type_checks_a_bfloat16(opencl):
    source = "kernel void k(global float *out, global %s *x) { *out = as_float(*(global ushort *)x << 16); }"
    out, x = opencl.zeros(1, np.float32), opencl.array(Foreign(np.uint16([0x3FC0]), code=4))
    opencl.launch(anydsl.Kernel.from_source(source % "ushort", "k"), out, x, grid=1)
    assert out[0] == 1.5
    with pytest.raises(TypeError, match="but has .*dtype bfloat16"):
        opencl.launch(anydsl.Kernel.from_source(source % "half", "k"), out, x, grid=1)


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
