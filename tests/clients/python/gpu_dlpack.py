"""DLPack between our CUDA arrays and another library's. scripts/test-gpu runs it in tests/platforms/cuda.

Usage: gpu_dlpack.py numpy|torch|cupy

It uses unittest, since a GPU's machine may lack pytest. NumPy takes part through pinned memory.
"""

import contextlib
import importlib
import sys
import unittest

EXIT_SKIPPED = 77
COUNT, BLOCK = 2**12, 256
SPIN_CYCLES = 200_000_000


def skip(reason):
    print(f"skipped dlpack: {reason}")
    sys.exit(EXIT_SKIPPED)


def need(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        skip(f"python3 cannot import {name}: {error}")


if sys.version_info < (3, 10):  # noqa: UP036
    skip("it needs Python 3.10")
np = need("numpy")
anydsl = importlib.import_module("anydsl_runtime")


class NumPy:
    memory = "pinned"

    def __init__(self):
        self.module = np

    def streams(self):
        return [contextlib.nullcontext()]

    def keep_busy(self):
        """Queues work that takes a while on the current stream."""

    def indices(self):
        pinned = anydsl.Device("cuda").array(np.arange(COUNT), np.int32, memory="pinned")
        return np.asarray(pinned)

    def to_numpy(self, array):
        return array


class Torch:
    memory = "device"

    def __init__(self):
        self.module = need("torch")
        if not self.module.cuda.is_available():
            skip("PyTorch has no CUDA device")

    def streams(self):
        return [contextlib.nullcontext(), self.module.cuda.stream(self.module.cuda.Stream())]

    def keep_busy(self):
        self.module.cuda._sleep(SPIN_CYCLES)

    def indices(self):
        return self.module.arange(COUNT, dtype=self.module.int32, device="cuda")

    def to_numpy(self, array):
        return array.cpu().numpy()


class CuPy:
    memory = "device"

    def __init__(self):
        self.module = need("cupy")

    def streams(self):
        return [contextlib.nullcontext(), self.module.cuda.Stream(non_blocking=True)]

    def keep_busy(self):
        body = f"for (long long t = clock64(); clock64() - t < {SPIN_CYCLES};) {{}}"
        spin = self.module.RawKernel(f'extern "C" __global__ void spin() {{ {body} }}', "spin")
        spin((1,), (1,), ())

    def indices(self):
        return self.module.arange(COUNT, dtype=np.int32)

    def to_numpy(self, array):
        return array.get()


class Exchange(unittest.TestCase):
    """Each test runs on the library's default stream, and on one that is not ordered with it."""

    library = None

    def setUp(self):
        self.gpu = anydsl.Device("cuda")
        self.stream = self.gpu.stream()
        self.kernel = anydsl.Kernel("kernels/plain.ptx", "add", "int32*, int32")

    def add(self, array, addend):
        self.stream.launch(self.kernel, array, addend, grid=COUNT, block=BLOCK)

    def indices(self):
        return self.gpu.array(np.arange(COUNT), np.int32, memory=self.library.memory)

    def assert_holds(self, theirs, addend):
        np.testing.assert_array_equal(self.library.to_numpy(theirs), np.arange(COUNT) + addend)

    def on_each_stream(self, test):
        for index, stream in enumerate(self.library.streams()):
            with self.subTest(stream=index), stream:
                test()  # A kernel's first launch may wait for the whole GPU, and so hide a race.
                test()

    def test_our_kernel_follows_their_work_on_their_array(self):
        def test():
            theirs = self.library.indices()
            self.library.keep_busy()
            theirs *= 2
            theirs -= self.library.indices()
            self.add(theirs, 3)
            self.stream.synchronize()
            self.assert_holds(theirs, 3)

        self.on_each_stream(test)

    def test_they_share_our_array_after_our_work(self):
        def test():
            ours = self.indices()
            for _ in range(100):
                self.add(ours, 1)
            theirs = self.library.module.from_dlpack(ours)
            self.assert_holds(theirs, 100)
            self.add(ours, 1)
            self.stream.synchronize()
            self.assert_holds(theirs, 101)

        self.on_each_stream(test)

    def test_a_dropped_export_is_not_reused_while_they_read_it(self):
        def test():
            theirs = self.library.module.from_dlpack(self.indices())
            self.library.keep_busy()
            result = theirs + 1
            del theirs
            successor = self.gpu.empty(COUNT, np.int32, memory=self.library.memory)
            self.add(successor, 1000)
            self.stream.synchronize()
            self.assert_holds(result, 1)

        self.on_each_stream(test)


if __name__ == "__main__":
    Exchange.library = {"numpy": NumPy, "torch": Torch, "cupy": CuPy}[sys.argv.pop(1)]()
    print(Exchange.library.module.__name__, Exchange.library.module.__version__)
    unittest.main(verbosity=2)
