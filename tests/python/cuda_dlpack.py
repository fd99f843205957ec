"""DLPack on CUDA. Under SIM_SCHEDULE=lazy, the producer's work runs only if it is waited for."""

import ctypes

import numpy as np
import pytest
from support import Foreign, saxpy

import anydsl_runtime as anydsl
from anydsl_runtime import _dlpack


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

    def call(self, name, *arguments):
        assert self.driver[name](*arguments) == 0

    def produce(self, target, source):
        addresses = (ctypes.c_void_p(array.address) for array in (target, source))
        self.call("cuMemcpyAsync", *addresses, ctypes.c_size_t(source.nbytes), self.stream)
        self.call("cuEventRecord", self.event, self.stream)
        return CudaProducer(target, self.driver, self.event)


@pytest.mark.parametrize("way", ["launch", "from_dlpack"])
def test_import_follows_the_producers_work(way):
    gpu = anydsl.Device("cuda")
    x, y, fives = (gpu.array([value], np.float32) for value in (0, 0, 5))
    assert x.__dlpack_device__() == (_dlpack.CUDA, 0)
    produced = Cuda().produce(x, fives)
    if way == "from_dlpack":
        produced = anydsl.from_dlpack(produced)
        assert (produced.device, produced.address) == (gpu, x.address)
    gpu.launch(saxpy(gpu), 2, produced, y, grid=1, block=1)
    assert y.to_numpy() == 10


def test_export_of_a_copy_stays_on_the_gpu():
    array = anydsl.Device("cuda", 1).array([1, 2])
    copier = Foreign(array)
    copier.__dlpack__ = lambda **options: array.__dlpack__(copy=True, **options)
    copied = anydsl.from_dlpack(copier)
    assert copied.device == array.device and copied.address != array.address
    assert copied.to_numpy().tolist() == [1, 2]
