"""Exchanges on CUDA. Under SIM_SCHEDULE=lazy, the producer's work runs only if it is waited for."""

import ctypes
import time
import weakref

import numpy as np
import pytest
from support import Foreign, eventually, saxpy

import anydsl_runtime as anydsl
from anydsl_runtime import _abi, _dlpack
from anydsl_runtime._library import call


class CudaProducer(Foreign):
    """Has work of its own in flight, and orders the consumer's stream after it as PyTorch does."""

    def __init__(self, array, driver, event):
        super().__init__(array)
        self.driver, self.event = driver, event

    def __dlpack__(self, stream, **options):
        assert self.driver.cuStreamWaitEvent(ctypes.c_void_p(stream), self.event, 0) == 0
        return super().__dlpack__(stream=-1, **options)


class Cuda:
    """The driver, as another library would use it."""

    def __init__(self):
        self.driver = ctypes.CDLL("libcuda.so.1")
        context, self.stream, self.event = (ctypes.c_void_p() for _ in range(3))
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxPushCurrent_v2", context)
        self.call("cuStreamCreate", ctypes.byref(self.stream), 1)
        self.call("cuEventCreate", ctypes.byref(self.event), 0)

    def hold_up(self, gate):
        """Keeps the stream's later work from running until the gate is set."""
        self.gatekeeper = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: gate.wait() and None)
        self.call("cuLaunchHostFunc", self.stream, self.gatekeeper, None)

    def call(self, name, *arguments):
        assert self.driver[name](*arguments) == 0

    def copy(self, target, source, size):
        addresses = map(ctypes.c_void_p, (target, source))
        self.call("cuMemcpyAsync", *addresses, ctypes.c_size_t(size), self.stream)

    def produce(self, target, source):
        self.copy(target.address, source.address, source.nbytes)
        self.call("cuEventRecord", self.event, self.stream)
        return CudaProducer(target, self.driver, self.event)


@pytest.fixture
def gpu():
    return anydsl.Device("cuda")


@pytest.fixture
def cuda(gpu, gate):
    library = Cuda()
    yield library
    gate.set()
    library.call("cuCtxSynchronize")
    library.call("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))


@pytest.mark.parametrize("way", ["launch", "from_dlpack"])
def test_import_follows_the_producers_work(gpu, cuda, way):
    x, y, fives = (gpu.array([value], np.float32) for value in (0, 0, 5))
    assert x.__dlpack_device__() == (_dlpack.CUDA, 0)
    produced = cuda.produce(x, fives)
    if way == "from_dlpack":
        produced = anydsl.from_dlpack(produced)
        assert (produced.device, produced.address) == (gpu, x.address)
    gpu.launch(saxpy(gpu), 2, produced, y, grid=1, block=1)
    assert y.to_numpy() == 10


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("stream", ["own", "destroyed", -1, 1, None])
def test_an_export_stays_out_of_the_pool_while_its_consumer_reads(gpu, cuda, gate, stream, copy):
    is_named = stream in ("own", "destroyed")
    if stream in (1, None):
        cuda.stream = ctypes.c_void_p(stream)
    result, array = gpu.array([0]), gpu.array([5])
    gpu.synchronize()
    capsule = array.__dlpack__(stream=cuda.stream.value if is_named else stream, copy=copy)
    address = _dlpack.open_capsule(capsule)[0].data
    cuda.hold_up(gate)
    cuda.copy(result.address, address, array.nbytes)
    if stream == "destroyed":
        cuda.call("cuStreamDestroy_v2", cuda.stream)
    del array, capsule

    def is_in_the_pool():
        stats = _abi.PoolStats()
        call("get_pool_stats", _abi.CUDA, stats)
        return stats.pending_bytes == 0

    for _ in range(20):
        assert not is_in_the_pool()
        time.sleep(0.001)
    gate.set()
    eventually(is_in_the_pool)
    assert result.to_numpy() == 5


@pytest.mark.parametrize("is_null", [False, True])
def test_an_import_that_is_exported_again_lasts_as_long(gpu, cuda, gate, is_null):
    if is_null:
        cuda.stream = ctypes.c_void_p(1)
    array = gpu.array([5])
    alive = weakref.ref(array._buffer.region)
    capsule = anydsl.from_dlpack(Foreign(array)).__dlpack__(stream=cuda.stream.value)
    cuda.hold_up(gate)
    del array, capsule
    assert alive()
    gate.set()
    eventually(lambda: not alive())


def test_reading_an_export_follows_its_consumers_work_on_the_null_stream(gpu, cuda):
    array, fives = gpu.array([0]), gpu.array([5])
    gpu.synchronize()
    array.__dlpack__(stream=1)
    cuda.stream = None
    cuda.copy(array.address, fives.address, array.nbytes)
    assert array.to_numpy() == 5


class Described:
    """Another library's array, which has nothing but `__cuda_array_interface__`."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


@pytest.mark.parametrize("way", ["launch", "copy", "array", "from_dlpack"])
@pytest.mark.parametrize("stream", ["own", "legacy", "unnamed"])
def test_a_described_array_follows_its_producers_stream(gpu, cuda, way, stream):
    x, y, fives = (gpu.array([value], np.float32) for value in (0, 0, 5))
    if stream != "own":
        cuda.stream = ctypes.c_void_p(1)
    theirs = Described(x, stream=cuda.stream.value)
    if stream == "unnamed":
        theirs.__cuda_array_interface__["version"] = 2
        del theirs.__cuda_array_interface__["stream"]
    cuda.copy(x.address, fives.address, x.nbytes)
    queue = gpu.stream()
    if way == "launch":
        queue.launch(saxpy(gpu, None), 1, theirs, y, grid=1)
    elif way == "copy":
        queue.copy(theirs, y)
    else:
        y = gpu.array(theirs) if way == "array" else anydsl.from_dlpack(theirs)
    assert y.to_numpy() == 5


def test_a_described_array_lives_until_its_work_is_over(gpu, gate):
    y, theirs = gpu.zeros(1, np.float32), Described(gpu.full(1, 2, np.float32))
    alive = weakref.ref(theirs)
    gpu.callback(gate.wait)
    gpu.launch(saxpy(gpu), 1, theirs, y, grid=1)
    del theirs
    assert alive()
    gate.set()
    eventually(lambda: not alive())
    assert y[0] == 2


@pytest.mark.parametrize("memory", ["device", "unified"])
@pytest.mark.parametrize("dtype", ["f4", np.dtype("u1,f8", align=True)])
def test_descriptions_of_views_come_back_the_same(memory, dtype):
    device, values = anydsl.devices("cuda")[-1], np.arange(12).reshape(3, 4).astype(dtype)
    array = device.array(values, memory=memory)
    for index in (..., (slice(None, None, -1), slice(1, 3)), slice(0)):
        view = anydsl.from_dlpack(Described(array[index]))
        assert view.size == 0 or (view.device, view.memory) == (device, memory)
        assert view.dtype == dtype and np.array_equal(view.to_numpy(), values[index])


def test_our_description_follows_our_work_and_outlasts_theirs(gpu, cuda, gate):
    array, result, stream = gpu.zeros(1, int), gpu.zeros(1, int), gpu.stream()
    stream.fill(array, 5)
    interface = array.__cuda_array_interface__
    assert (interface["stream"], interface["strides"], interface["version"]) == (None, None, 3)
    cuda.hold_up(gate)
    cuda.copy(result.address, interface["data"][0], array.nbytes)
    del array
    assert gpu.empty(1, int).address != interface["data"][0]
    gate.set()
    cuda.call("cuStreamSynchronize", cuda.stream)
    assert result[0] == 5


def test_descriptions_that_are_refused(gpu):
    array, on_host = gpu.zeros(4, np.float32), np.zeros(4, np.float32)
    for changes, words in (
        ({"stream": 0}, "stream 0"),
        ({"mask": array}, "masked"),
        ({"version": 4}, "version 4"),
        ({"data": (array.address, True)}, "read-only"),
        ({"data": (on_host.ctypes.data, False)}, "no memory of CUDA"),
        ({"shape": (2,), "strides": (8,)}, "not C-contiguous"),
        ({"typestr": "<i4"}, "int32"),
    ):
        with pytest.raises((anydsl.Error, TypeError), match=words):
            gpu.launch(saxpy(gpu), 1, array, Described(array, **changes), grid=1)
    assert not hasattr(anydsl.Device().zeros(1), "__cuda_array_interface__")


def test_export_of_a_copy_stays_on_the_gpu():
    array = anydsl.devices("cuda")[-1].array([1, 2])
    copier = Foreign(array)
    copier.__dlpack__ = lambda **options: array.__dlpack__(copy=True, **options)
    copied = anydsl.from_dlpack(copier)
    assert copied.device == array.device and copied.address != array.address
    assert copied.to_numpy().tolist() == [1, 2]
