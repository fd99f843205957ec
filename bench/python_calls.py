"""Prints the calling thread's CPU time for one call from Python, in nanoseconds.

Usage: python3 bench/python_calls.py ours|PyOpenCL burst|wait|read [BATCHES]

Both run a tiny saxpy on the first OpenCL device. rows/python.c makes rows of this.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

SOURCE = """kernel void saxpy(float a, global const float *x, global float *y)
            { y[get_global_id(0)] += a * x[get_global_id(0)]; }"""
ITEMS = 64
#: A burst is long enough to pay its share of our back-pressure.
CALLS = {"burst": 1000, "wait": 100, "read": 100}
EXIT_SKIPPED = 77


class Contender(NamedTuple):
    burst: Callable[[], object]
    wait: Callable[[], object]
    read: Callable[[], Any]
    finish: Callable[[], object]


def skip(reason: str) -> NoReturn:
    print(reason)
    sys.exit(EXIT_SKIPPED)


def need(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        skip(f"python3 cannot import {name}")


def ours() -> Contender:
    np, anydsl = need("numpy"), need("anydsl_runtime")
    device = (anydsl.devices("opencl") or skip("there is no OpenCL device"))[0]
    kernel = anydsl.Kernel.from_source(SOURCE, "saxpy", language="cl")
    x, y = (device.array(np.full(ITEMS, value, np.float32)) for value in (1, 0))

    def launch() -> None:
        device.launch(kernel, 1.0, x, y, grid=ITEMS, block=ITEMS)

    def launch_and_wait() -> None:
        device.launch(kernel, 1.0, x, y, grid=ITEMS, block=ITEMS)
        device.synchronize()

    return Contender(launch, launch_and_wait, y.to_numpy, device.synchronize)


def pyopencl() -> Contender:
    np, cl = need("numpy"), need("pyopencl")
    try:
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    except cl.Error:
        skip("there is no OpenCL device")
    queue, kernel = cl.CommandQueue(context), cl.Program(context, SOURCE).build().saxpy
    kernel.set_scalar_arg_dtypes([np.float32, None, None])
    x, y = (
        cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.full(ITEMS, value, np.float32))
        for value in (1, 0)
    )
    size, result = (ITEMS,), np.empty(ITEMS, np.float32)

    def launch() -> None:
        kernel(queue, size, size, 1.0, x, y)

    def launch_and_wait() -> None:
        kernel(queue, size, size, 1.0, x, y)
        queue.finish()

    def read() -> Any:
        """Its quickest way, which allocates no array as `get` and our `to_numpy` do."""
        cl.enqueue_copy(queue, result, y)
        return result

    return Contender(launch, launch_and_wait, read, queue.finish)


def time_batch(contender: Contender, row: str) -> float:
    call = getattr(contender, row)
    start = time.thread_time_ns()
    for _ in range(CALLS[row]):
        call()
    elapsed = time.thread_time_ns() - start
    contender.finish()
    return elapsed / CALLS[row]


def main(name: str, row: str, batches: str = "31") -> None:
    contender = {"ours": ours, "PyOpenCL": pyopencl}[name]()
    contender.wait()
    times = [time_batch(contender, row) for _ in range(int(batches))]
    launches = 1 + (row != "read") * len(times) * CALLS[row]
    if contender.read().tolist() != [launches] * ITEMS:
        print(f"{name} gave a wrong result")
        sys.exit(1)
    print(statistics.median(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
