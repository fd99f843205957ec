"""Kernels in every language, and what else the tests share."""

import subprocess
import sys
import textwrap
import time
from pathlib import Path

import anydsl_runtime as anydsl
from anydsl_runtime import _dlpack

ROOT = Path(__file__).resolve().parents[3]
LANGUAGES = {"host": "c", "opencl": "cl", "cuda": "cu"}
PATIENCE_S = 60

PAIR = "typedef struct { char small; int large; } pair;\n"
UNPACK = {
    "c": """
        int32_t unpack(void *const *args, const anydsl_block_t *block)
        {
            long *out = *(long **)args[0];
            const pair *p = args[4];
            out[0] = *(signed char *)args[1], out[1] = *(long *)args[2];
            out[2] = *(float *)args[3], out[3] = p->small, out[4] = p->large;
            return 0;
        }""",
    "cl": """
        kernel void unpack(global long *out, char a, long b, float c, pair p)
        { out[0] = a, out[1] = b, out[2] = c, out[3] = p.small, out[4] = p.large; }""",
    "cu": """
        extern "C" __global__ void unpack(long *out, signed char a, long b, float c, pair p)
        { out[0] = a, out[1] = b, out[2] = c, out[3] = p.small, out[4] = p.large; }""",
}


def saxpy(device, parameters="float32, const float32*, float32*"):
    file = ROOT / "examples" / "kernels" / f"saxpy.{LANGUAGES[device.platform]}"
    return anydsl.Kernel(file, "saxpy", parameters)


def unpack(device, parameters=None):
    language = LANGUAGES[device.platform]
    source = "#include <stdint.h>\n" * (language == "c") + PAIR + UNPACK[language]
    return anydsl.Kernel.from_source(source, "unpack", parameters, language=language)


def host_kernel(body, parameters=None):
    source = f"""
        #include <stdint.h>
        #include <unistd.h>
        int32_t work(void *const *args, const anydsl_block_t *block) {{ {body} }}"""
    return anydsl.Kernel.from_source(source, "work", parameters, language="c")


def failing():
    return host_kernel("return 7;")


def spinning():
    """Sets flags[1], and runs until flags[0] is set."""
    return host_kernel(
        "volatile int *flags = *(int **)args[0]; flags[1] = 1;"
        "while (!flags[0]) usleep(100); return 0;",
        "int32*",
    )


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def run_script(text, status=0, before=""):
    """Runs Python code in a process of its own, and gives its output and its errors."""
    imports = "import os, threading, time, anydsl_runtime as anydsl, numpy as np, support"
    script = "\n".join([before, imports, textwrap.dedent(text)])
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stdout, done.stderr


class Foreign:
    """Another library's array, which has nothing but the protocol. `changes` edit its tensor."""

    def __init__(self, array, **changes):
        self.array, self.changes = array, changes

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        for field, value in self.changes.items():
            setattr(_dlpack.open_capsule(capsule)[0], field, value)
        return capsule
