#!/usr/bin/env python3
"""Compares `anydsl tune` with Kernel Tuner on the first OpenCL device.

Usage: python bench/compare_kernel_tuner.py PATH/TO/anydsl [ROUNDS]

Run it with a Python that has the packages kernel-tuner and pyopencl. Both tuners get the same
problem and take turns. It fails unless they find the same valid configurations and each resumes
from the other's cache. It prints whole processes' times, with PoCL's cache cold and warm.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "tuning"
VALUES = {"block_size_x": [8, 32, 128], "block_size_y": [1, 4, 64], "tile_y": [1, 2], "flaw": [0]}
CONDITION = "block_size_x * block_size_y * tile_y >= 64"
# Kernel Tuner 1.5 cannot run an OpenCL kernel from a T1 file, so it gets the same through its API.
PEER = f"""
import sys, numpy, kernel_tuner
n = 128
inputs = [numpy.random.rand(n * n).astype(numpy.float32) for _ in range(2)]
arguments = [numpy.zeros(n * n, numpy.float32), *inputs, numpy.int32(n)]
kernel_tuner.tune_kernel(
    "matmul", open(sys.argv[1]).read(), (n, n), arguments, {VALUES}, lang="OpenCL", quiet=True,
    grid_div_y=["block_size_y", "tile_y"], restrictions=["{CONDITION}"], cache=sys.argv[2])
"""


def write_spec(path: Path) -> None:
    spec = json.loads((EXAMPLES / "matmul-opencl.json").read_text(encoding="utf-8"))
    spec["ConfigurationSpace"] = {
        "TuningParameters": [
            {"Name": name, "Type": "int", "Values": str(values)} for name, values in VALUES.items()
        ],
        "Conditions": [{"Expression": CONDITION, "Parameters": list(VALUES)}],
    }
    spec["KernelSpecification"]["KernelFile"] = str(EXAMPLES / "matmul.cl")
    path.write_text(json.dumps(spec), encoding="utf-8")


def times_in(cache: Path) -> dict[str, float]:
    text = cache.read_text(encoding="utf-8")
    if text.endswith(","):
        text = text[:-1] + "}}"
    entries = json.loads(text)["cache"].items()
    return {key: entry["time"] for key, entry in entries if isinstance(entry.get("time"), float)}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str], cache: Path, driver_cache: Path) -> tuple[float, float]:
    """Gives the wall time and the CPU time."""
    settings = {"POCL_CACHE_DIR": str(driver_cache)}
    start, cpu_start = time.monotonic(), cpu_seconds()
    subprocess.run(
        [*command, str(cache)],
        cwd=cache.parent,
        env=os.environ | settings,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.monotonic() - start, cpu_seconds() - cpu_start


def compare(anydsl: str, rounds: int, folder: Path) -> None:
    spec = folder / "spec.json"
    write_spec(spec)
    commands = {
        "anydsl": [anydsl, "tune", str(spec), "--cache"],
        "Kernel Tuner": [sys.executable, "-c", PEER, str(EXAMPLES / "matmul.cl")],
    }
    times: dict[str, list[tuple[float, float]]] = {}
    for number in range(rounds):
        for state in ("cold", "warm"):
            for name, command in commands.items():
                cache = folder / f"{name}.json"
                cache.unlink(missing_ok=True)
                seconds = run(command, cache, folder / f"{name}-{number}".replace(" ", ""))
                times.setdefault(f"{name}, {state}", []).append(seconds)
    for label, pairs in times.items():
        walls, cpus = zip(*pairs, strict=True)
        wall = f"{statistics.median(walls):5.1f} s ({min(walls):.1f} to {max(walls):.1f})"
        print(f"{label:20} {wall}, {statistics.median(cpus):.1f} s of CPU")
    print(f"load average {os.getloadavg()[0]:.1f} on {len(os.sched_getaffinity(0))} CPUs")

    ours, theirs = (times_in(folder / f"{name}.json") for name in commands)
    if ours.keys() != theirs.keys():
        sys.exit(f"the valid configurations differ in {sorted(ours.keys() ^ theirs.keys())}")
    print(f"both find the same {len(ours)} valid configurations")
    for reader, writer in zip(commands, reversed(commands), strict=True):
        original, copy = folder / f"{writer}.json", folder / "copy.json"
        shutil.copy(original, copy)
        run(commands[reader], copy, folder / "unused")
        if times_in(copy) != times_in(original):
            sys.exit(f"{reader} changed the cache of {writer}")
        print(f"{reader} resumes from the cache of {writer}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        round_count = int(sys.argv[2]) if len(sys.argv) == 3 else 3
        compare(os.path.abspath(sys.argv[1]), round_count, Path(scratch))
