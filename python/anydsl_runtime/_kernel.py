"""Kernels, and the parameters that they are declared to take."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._errors import InvalidArgumentError, NotFoundError
from ._library import c_string
from ._module import Function, Origin, code_of, read_file

if TYPE_CHECKING:
    from ._device import Device

Flags = str | Sequence[str | os.PathLike[str]]

# Only names with a width: C's float and int are half as wide as NumPy's.
_PARAMETER = re.compile(
    r"(?P<const>const\s+)?"
    r"(?P<type>u?int(8|16|32|64)|float(16|32|64)|complex(64|128)|bool|struct|void(?=\s*\*))"
    r"\s*(?P<pointer>\*)?"
)
_HASH_DIGITS = 32
_FOLDER_FLAGS = ("-I", "-iquote", "-isystem")


class Parameter(NamedTuple):
    text: str
    dtype: np.dtype[Any] | None  # None for a struct, and for a pointer to anything.
    is_pointer: bool
    is_const: bool
    is_void: bool


def _parse(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise InvalidArgumentError(
            f"{text!r} is no parameter type; write such as 'int32', 'const float32*' or 'struct'"
        )
    dtype = None if match["type"] in ("struct", "void") else np.dtype(match["type"])
    is_void = match["type"] == "void"
    return Parameter(text, dtype, bool(match["pointer"]), bool(match["const"]), is_void)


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


class Kernel:
    """The kernel `name` of a file as it is now, which each device builds at its first launch.

    `parameters`, such as "float32, const float32*, float32*", has every launch's arguments checked,
    and lets them be plain Python numbers and, where const, read-only arrays. `flags` are for the
    compiler: a list of words, or text that is split at white space outside quotes.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        name: str,
        parameters: str | None = None,
        *,
        flags: Flags = "",
    ) -> None:
        given = os.fspath(file)
        path = c_string("the file", _from_here(given))
        origin = Origin(os.fsencode(given), path, read_file(path), _flags(flags), is_file=True)
        self._set(origin, name, parameters)

    @classmethod
    def from_source(
        cls,
        source: str | bytes,
        name: str,
        parameters: str | None = None,
        *,
        language: str,
        flags: Flags = "",
    ) -> Kernel:
        """`language` is the extension that a file would have, such as "c", "cpp", "cl" or "cu"."""
        if not language.isalnum():
            raise InvalidArgumentError(f"language is {language!r}, not an extension such as 'cl'")
        data = source.encode() if isinstance(source, str) else bytes(source)
        # The same source gets the same name, and so its entry in the kernel cache.
        file = f"source-{hashlib.sha256(data).hexdigest()[:_HASH_DIGITS]}.{language}"
        path = os.fsencode(_from_here(file) if b"include" in data else file)
        kernel = cls.__new__(cls)
        kernel._set(Origin(path, path, data, _flags(flags), is_file=False), name, parameters)
        return kernel

    def _set(self, origin: Origin, name: str, parameters: str | None) -> None:
        self._name = c_string("the name", name)
        self._parameters: list[Parameter] | None = None
        if parameters is not None:
            texts = parameters.split(",") if parameters.strip() else []
            self._parameters = [_parse(text.strip()) for text in texts]
        self._code = code_of(origin)
        self._functions: dict[int, Function] = {}

    def _function(self, device: int) -> Function:
        function = self._functions.get(device)
        if function is None or (function.module is None and self._code.is_on_disk()):
            function = self._functions[device] = self._code.function(device, self._name)
        return function

    def log(self, device: Device) -> str:
        """The compiler's warnings. Builds the kernel for the device if no launch has."""
        module = self._function(device.id).module
        if module is None:
            raise NotFoundError(f"{self!r} has no file that a compiler could read")
        log: bytes = module.info().log
        return log.decode(errors="replace")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_functions": {}}

    def __repr__(self) -> str:
        return f"Kernel({os.fsdecode(self._code.origin.path)!r}, {os.fsdecode(self._name)!r})"
