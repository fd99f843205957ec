"""Runs y += a * x on every device, checks the result, and prints the time between two events."""

import sys
from pathlib import Path

import numpy as np

import anydsl_runtime as anydsl

ITEMS = 1 << 20
EXTENSIONS = {"host": "c", "cuda": "cu", "opencl": "cl", "hsa": "amdgpu"}

for device in anydsl.devices():
    file = Path(__file__).parent / "kernels" / f"saxpy.{EXTENSIONS[device.platform]}"
    saxpy = anydsl.Kernel(file, "saxpy", "float32, const float32*, float32*")
    x = device.array(np.arange(ITEMS), np.float32)
    y = device.array(np.ones(ITEMS), np.float32)

    # The first launch builds the kernel. With a = 0 it changes nothing.
    device.launch(saxpy, 0, x, y, grid=ITEMS, block=256)
    with device.timer() as timer:
        device.launch(saxpy, 3, x, y, grid=ITEMS, block=256)

    if not np.array_equal(y.to_numpy(), 3 * np.arange(ITEMS) + 1):
        sys.exit(f"{device}: wrong results")
    print(f"{device} ({device.name}): {ITEMS} results correct, kernel time {timer.elapsed_ns} ns")
