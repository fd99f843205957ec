"""Compiling ahead of time, and the names by which the runtime finds a kernel's code."""

from __future__ import annotations

import ctypes
import hashlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from . import _abi
from ._errors import InvalidArgumentError
from ._kernel import Flags, Kernel
from ._library import ProcessLocal, c_string, call, when_collected
from ._module import Origin, read_file

if TYPE_CHECKING:
    from ._device import Device

_HASH_DIGITS = 16
_free = ctypes.CDLL(None)["free"]
_free.argtypes, _free.restype = (ctypes.c_void_p,), None

_registered: set[bytes] = set()
_loaded: set[tuple[int, bytes]] = set()
#: The runtime loads a name only once. By path, the hash of the version that has it.
_first_versions: dict[bytes, bytes] = {}


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:_HASH_DIGITS].encode()


def _file_of(origin: Origin, may_be_own: bool = True) -> bytes:
    """A name under which the runtime finds that version of a file."""
    if origin.data is None:
        return origin.name
    if may_be_own and origin.is_file and read_file(origin.path) == origin.data:
        return origin.path
    stem, extension = os.path.splitext(origin.path)
    name = b"%s-%s%s" % (stem, _digest(origin.data), extension)
    if name not in _registered:
        call("register_file", name, origin.data, len(origin.data))
        _registered.add(name)
    return name


class Artifact(ProcessLocal):
    """A compiled file, made by `compile`. A `Kernel` takes the path of a saved one."""

    def __init__(
        self, device: int, origin: Origin, options: _abi.CompileOptions | None = None
    ) -> None:
        options = options or _abi.CompileOptions()
        options.flags = origin.flags
        self._native = ctypes.POINTER(_abi.Artifact)()
        call("compile_fragment", device, _file_of(origin), options, self._native)
        when_collected(self, _free, self._native)
        native = self._native.contents
        #: Such as "cubin" and "sm_90".
        self.format: str = native.format.decode()
        self.target: str = native.target.decode(errors="replace")
        #: The names of its kernels, and the binary.
        self.kernels = [os.fsdecode(name) for name in native.kernels[: native.num_kernels]]
        self.data = bytes((ctypes.c_char * native.size).from_address(native.data))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it whole or not at all."""
        call("save_artifact", self._native, c_string("the path", os.fspath(path)))

    def kernel(self, name: str, parameters: str | None = None) -> Kernel:
        with tempfile.TemporaryDirectory(prefix="anydsl-") as folder:
            self.save(Path(folder, "saved"))
            data = Path(folder, "saved").read_bytes()
        return Kernel.from_source(data, name, parameters, language="anydsl")

    def _load(self, device: int, stem: bytes) -> bytes:
        """Gives the name of a file with this code."""
        name = b"%s-%s.%s" % (stem, _digest(self.data), self.format.encode())
        if (device, name) not in _loaded:
            call("load_artifact", device, self._native, name)
            _loaded.add((device, name))
        return name

    def __repr__(self) -> str:
        return f"<Artifact of {self.kernels}, {self.format} for {self.target}>"


def loaded_file(kernel: Kernel, device: int) -> bytes:
    """For calls that take a file and no module, and so no flags."""
    origin = kernel._code.origin
    stem, extension = os.path.splitext(origin.path)
    if extension.lower() in (b".c", b".cpp", b".cl", b".cu") and origin.data is not None:
        return Artifact(device, origin)._load(device, stem)
    digest = _digest(origin.data or b"")
    return _file_of(origin, _first_versions.setdefault(origin.path, digest) == digest)


def compile(
    source: str | os.PathLike[str] | Kernel,
    device: Device | str,
    *,
    target: str | None = None,
    format: str | None = None,
    flags: Flags = "",
    diagnostic_id: str | None = None,
) -> Artifact:
    """Compiles a file, or all of a kernel's source, without loading it.

    With a `target` such as "sm_90" or "gfx90a", the platform's name will do for the device.
    """
    from ._device import _platform_number  # That module needs this one.

    if not isinstance(source, Kernel):
        source = Kernel(source, "", flags=flags)
    elif flags:
        raise InvalidArgumentError("a Kernel has its own flags")
    texts = {"format": format, "target": target, "diagnostic_id": diagnostic_id}
    options = _abi.CompileOptions(
        **{name: c_string(name, text) for name, text in texts.items() if text is not None}
    )
    number = _platform_number(device) if isinstance(device, str) else device.id
    return Artifact(number, source._code.origin, options)
