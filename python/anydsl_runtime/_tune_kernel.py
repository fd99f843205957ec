"""The kernel that is tuned, and the variants that the tuner makes of it."""

import ctypes
import os
import re
import shlex
from pathlib import Path
from typing import Any

from ._device import Device
from ._errors import InvalidArgumentError, NoDeviceError, NotFoundError
from ._kernel import _KEYWORDS, Flags, Kernel, _flags
from ._library import in_range
from ._module import Origin

#: By extension: T1's name of the language, and the platform that runs it unless one is chosen.
_LANGUAGES = {
    "c": ("C", "host"),
    "cpp": ("C++", "host"),
    "cl": ("OpenCL", "opencl"),
    "cu": ("CUDA", "cuda"),
}
_EXTENSIONS = {"c++": "cpp", "opencl": "cl", "cuda": "cu", "cupy": "cu", "nvcuda": "cu"}
_CL_DEVICE_TYPE_ALL = ctypes.c_uint64(0xFFFFFFFF)


def _opencl_device_counts() -> list[int]:
    """For each driver, in the order in which the runtime numbers their devices."""
    loader, count = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_uint32()
    loader.clGetPlatformIDs(0, None, ctypes.byref(count))
    drivers = (ctypes.c_void_p * count.value)()
    loader.clGetPlatformIDs(count, drivers, None)
    counts = []
    for driver in map(ctypes.c_void_p, drivers):
        has_failed = loader.clGetDeviceIDs(
            driver, _CL_DEVICE_TYPE_ALL, 0, None, ctypes.byref(count)
        )
        counts.append(0 if has_failed else count.value)
    return counts


def _extension(lang: str | None, path: Path | None, text: bytes) -> str:
    if lang is not None:
        extension = _EXTENSIONS.get(lang.lower(), lang.lower())
        if extension not in _LANGUAGES:
            raise InvalidArgumentError(f"lang is {lang!r}, not 'C', 'C++', 'CUDA' or 'OpenCL'")
        return extension
    if path and path.suffix[1:].lower() in _LANGUAGES:
        return path.suffix[1:].lower()
    for extension, keyword in _KEYWORDS.items():
        if re.search(keyword, text):
            return extension
    return "cpp" if b'extern "C"' in text else "c"


class Source:
    """`file` is what the tuner reads, and `path` is where that would be without `folder`."""

    def __init__(
        self, kernel: Kernel | str, source: Any, lang: str | None, flags: Flags, folder: Path
    ) -> None:
        path, self._flags = None, shlex.split(os.fsdecode(_flags(flags)))
        self.signature: str | None = None
        if isinstance(kernel, Kernel):
            if kernel._parameters is not None:
                self.signature = ", ".join(one.text for one in kernel._parameters)
            origin = kernel._code.origin
            self.name, path, text = os.fsdecode(kernel._name), os.fsdecode(origin.path), origin.data
            self._flags[:0] = shlex.split(os.fsdecode(origin.flags))
        elif isinstance(source, bytes) or (isinstance(source, str) and "{" in source):
            self.name, text = kernel, source.encode() if isinstance(source, str) else source
        elif isinstance(source, str | os.PathLike):
            self.name, path = kernel, os.fspath(source)
            text = Path(path).read_bytes() if os.path.isfile(path) else None
        else:
            raise TypeError(f"kernel_source must be text or a path, not {type(source).__name__}")
        if text is None:
            raise NotFoundError(f"file {path!r} was not found")
        extension = _extension(lang, Path(path) if path else None, text)
        self.language, self.platform = _LANGUAGES[extension]
        self.file = Path(path or f"kernel.{extension}").absolute()
        is_right = self.file.suffix == f".{extension}"
        self.path = self.file if is_right else Path(f"{self.file}.{extension}")
        self._own_flags = []
        if not path or not self.file.is_file() or self.file.read_bytes() != text:
            # A folder of its own, where no file of the search can pass for a header.
            self.file = folder / "source" / self.path.name
            self.file.parent.mkdir()
            self.file.write_bytes(text)
            self._own_flags = [f"-I{self.path.parent}"] * (b"include" in text)

    def device(self, driver: int, index: int) -> Device:
        """As in Kernel Tuner, only OpenCL heeds `driver`."""
        device = Device(self.platform, index)
        if self.platform != "opencl" or in_range("platform", driver) == 0:
            return device
        counts = _opencl_device_counts()
        if driver >= len(counts) or index >= counts[driver]:
            raise NoDeviceError(
                f"OpenCL platform {driver} has no device {index}; the platforms have {counts}"
            )
        return Device(self.platform, sum(counts[:driver]) + index)

    def define(self, name: str, value: int) -> None:
        self._flags.append(f"-D{name}={value}")

    def compiler_options(self) -> list[str]:
        return [shlex.quote(word) for word in self._own_flags + self._flags]

    def in_users_terms(self, message: str) -> str:
        return message.replace(f"{self.file.parent}/", "") if self.file != self.path else message

    def variant(self, saved: Path, parameters: str | None) -> Kernel:
        """Of a file from `--save-source`."""
        text = saved.read_bytes()
        name = os.fsdecode(text[: text.index(b"\n")].removeprefix(b"// Kernel: "))
        flags = _flags(self._flags + [f"--instance={name}"] * ("<" in name))
        path = os.fsencode(self.path)
        kernel = Kernel.__new__(Kernel)
        kernel._set(Origin(path, path, text, flags, is_file=False), name, parameters)
        return kernel
