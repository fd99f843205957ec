"""Kernels, and the modules that hold them."""

from __future__ import annotations

import ctypes
import hashlib
import math
import os
import re
import shlex
import sys
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from . import _native, _signature
from ._array import Array
from ._buffer import Buffer
from ._dtypes import check_dtype, dtype_of
from ._errors import InvalidArgumentError, NotFoundError
from ._layout import Extent, sizes_of
from ._library import c_string, call
from ._module import Code, Function, Loaded, Origin, code_of, read_file
from ._reflection import KernelInfo

if TYPE_CHECKING:
    from ._device import Device

Flags = str | Sequence[str | os.PathLike[str]]

_HASH_DIGITS = 32
_FOLDER_FLAGS = ("-I", "-iquote", "-isystem")
#: What gives away the language of a source. C and C++ have no such word.
_KEYWORDS = {"cu": rb"\b__global__\b", "cl": rb"\b(__kernel\b|kernel\s+(void|__attribute__)\b)"}


def _from_here(name: str) -> str:
    try:
        return str(Path(name).absolute())
    except FileNotFoundError:  # The current folder was removed.
        return name


def _flags(flags: Flags) -> bytes:
    """Include folders are meant as from the current folder, like the file."""
    if isinstance(flags, str):
        lexer = shlex.shlex(flags, posix=True)
        lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
        try:
            flags = list(lexer)
        except ValueError:
            raise InvalidArgumentError(f"the flags {flags!r} leave a quote open") from None
    words = [os.fspath(word) for word in flags]
    for i, word in enumerate(words):
        if i > 0 and words[i - 1] in _FOLDER_FLAGS:
            words[i] = _from_here(word)
        elif word.startswith("-I") and word != "-I":
            words[i] = "-I" + _from_here(word[2:])
    # The runtime joins quoted pieces as a shell does.
    return c_string("the flags", shlex.join(words))


def _file_origin(file: str | os.PathLike[str], flags: Flags) -> Origin:
    given = os.fspath(file)
    path = c_string("the file", _from_here(given))
    return Origin(os.fsencode(given), path, read_file(path), _flags(flags), is_file=True)


def _text_origin(source: str | bytes, language: str | None, flags: Flags) -> Origin:
    if isinstance(source, os.PathLike):
        raise TypeError("from_source takes a source's text; give a path to Kernel or Module itself")
    data = source.encode() if isinstance(source, str) else bytes(source)
    if language is None:
        found = [name for name, keyword in _KEYWORDS.items() if re.search(keyword, data)]
        if len(found) != 1:
            raise TypeError("this source needs its language: 'c', 'cpp', 'cl' or 'cu'")
        language = found[0]
    if not language.isalnum():
        raise InvalidArgumentError(f"language is {language!r}, not an extension such as 'cl'")
    # The same source gets the same name, and so its entry in the kernel cache.
    file = f"source-{hashlib.sha256(data).hexdigest()[:_HASH_DIGITS]}.{language}"
    path = os.fsencode(_from_here(file) if b"include" in data else file)
    return Origin(path, path, data, _flags(flags), is_file=False)


def _own_code(origin: Origin) -> Code:
    return code_of(origin._replace(instance=uuid.uuid4().int))


class Module:
    """A file as it is now, which each device builds at its first use, with variables of its own.

    `flags` are for the compiler: a list of words, or text that is split at white space outside
    quotes.
    """

    def __init__(self, file: str | os.PathLike[str], *, flags: Flags = "") -> None:
        self._code = _own_code(_file_origin(file, flags))

    @classmethod
    def from_source(
        cls, source: str | bytes, *, language: str | None = None, flags: Flags = ""
    ) -> Module:
        """As `Kernel.from_source`."""
        return cls._of(_own_code(_text_origin(source, language, flags)))

    @classmethod
    def _of(cls, code: Code) -> Module:
        module = cls.__new__(cls)
        module._code = code
        return module

    def _on(self, device: Device) -> Loaded:
        module = self._code.module(device.id)
        if module is None:
            raise NotFoundError(f"{self!r} has no file that a compiler could read")
        return module

    def kernel(self, name: str, parameters: str | None = None) -> Kernel:
        kernel = Kernel.__new__(Kernel)
        kernel._bind(self._code, name, parameters)
        return kernel

    def kernel_names(self, device: Device) -> list[str]:
        """On the host, those of all functions that it exports."""
        info = self._on(device).info()
        return [os.fsdecode(name) for name in info.functions[: info.num_functions]]

    def log(self, device: Device) -> str:
        """The compiler's warnings."""
        log: bytes = self._on(device).info().log
        return log.decode(errors="replace")

    def variable(
        self, device: Device, name: str, dtype: DTypeLike, shape: Extent | None = None
    ) -> Array:
        """A view of a global variable: all of it along one axis, unless `shape` is given."""
        module, address, size = self._on(device), ctypes.c_void_p(), ctypes.c_size_t()
        call("get_variable", module.handle, c_string("the name", name), address, size)
        element = dtype_of(dtype)
        check_dtype("the variable", element)
        whole = size.value // element.itemsize
        sizes = sizes_of("the shape", whole if shape is None else shape, sys.maxsize)
        if math.prod(sizes) * element.itemsize != size.value:
            raise InvalidArgumentError(
                f"variable {name!r} has {size.value} bytes, so it is no {element} of shape {sizes}"
            )
        return Array(device, Buffer(module.variables, address.value or 0, sizes, element))

    def __repr__(self) -> str:
        return f"Module({os.fsdecode(self._code.origin.path)!r})"


class Kernel(_native.Kernel):
    """The kernel `name` of a file as it is now, which each device builds at its first launch.

    `parameters`, such as "float32, const float32*, float32*", stand for those that a CPU kernel
    does not declare: arguments are checked against them, and plain numbers converted to them.
    `flags` are as for a `Module`.

    A launch that leaves out `grid`, `block` or `shared_bytes` takes the attribute of that name,
    unless it is None. A kernel with a `block` accepts no other.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        name: str,
        parameters: str | None = None,
        *,
        flags: Flags = "",
    ) -> None:
        self._set(_file_origin(file, flags), name, parameters)

    @classmethod
    def from_source(
        cls,
        source: str | bytes,
        name: str,
        parameters: str | None = None,
        *,
        language: str | None = None,
        flags: Flags = "",
    ) -> Kernel:
        """`language` is the extension that a file would have, such as "c", "cpp", "cl" or "cu".

        The last two are recognized by the keyword of their kernels.
        """
        kernel = cls.__new__(cls)
        kernel._set(_text_origin(source, language, flags), name, parameters)
        return kernel

    def _set(self, origin: Origin, name: str, parameters: str | None) -> None:
        self._bind(code_of(origin), name, parameters)

    def _bind(self, code: Code, name: str, parameters: str | None) -> None:
        self._code, self._name = code, c_string("the name", name)
        self._parameters = None if parameters is None else _signature.parse(parameters)
        self._functions: dict[int, Function] = {}  # By device.

    def _function(self, device: int) -> Function:
        function = self._functions.get(device)
        # A file that was missing may have appeared.
        if function is None or (function.module is None and self._code.is_on_disk()):
            function = self._code.function(device, self._name, self._parameters)
            self._functions[device] = function
        return function

    @property
    def name(self) -> str:
        return os.fsdecode(self._name)

    @property
    def module(self) -> Module:
        """Its code and variables, which kernels of the same source and flags share."""
        return Module._of(self._code)

    def info(self, device: Device) -> KernelInfo:
        """Its parameters and limits. Builds it for the device if no launch has."""
        info = self._function(device.id).info
        if info is None:
            raise NotFoundError(f"{self!r} has no file that a compiler could read")
        return info

    def log(self, device: Device) -> str:
        """The compiler's warnings. Builds it for the device if no launch has."""
        self.info(device)
        return self.module.log(device)

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        shape = {"grid": self.grid, "block": self.block, "shared_bytes": self.shared_bytes}
        return {**vars(self), "_functions": {}}, shape

    def __repr__(self) -> str:
        return f"Kernel({os.fsdecode(self._code.origin.path)!r}, {self.name!r})"
