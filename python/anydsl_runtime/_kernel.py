"""Kernels, and the parameters that they are declared to take."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._errors import InvalidArgumentError
from ._library import c_string, call

# Only names with a width: C's float and int are half as wide as NumPy's.
_PARAMETER = re.compile(
    r"(?P<const>const\s+)?"
    r"(?P<type>u?int(8|16|32|64)|float(16|32|64)|complex(64|128)|bool|struct|void(?=\s*\*))"
    r"\s*(?P<pointer>\*)?"
)
_HASH_DIGITS = 32


class Parameter(NamedTuple):
    text: str
    dtype: np.dtype[Any] | None  # None for a struct, and for a pointer to anything.
    is_pointer: bool
    is_const: bool


def _parse(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise InvalidArgumentError(
            f"{text!r} is no parameter type; write such as 'int32', 'const float32*' or 'struct'"
        )
    dtype = None if match["type"] in ("struct", "void") else np.dtype(match["type"])
    return Parameter(text, dtype, bool(match["pointer"]), bool(match["const"]))


class Kernel:
    """The kernel `name` of a file, which each device builds at its first launch.

    `parameters`, such as "float32, const float32*, float32*", has every launch's arguments checked,
    and lets them be plain Python numbers and, where const, read-only arrays.
    """

    def __init__(
        self, file: str | os.PathLike[str], name: str, parameters: str | None = None
    ) -> None:
        path = os.fspath(file)
        # A name that is no file here may be one that C code has registered.
        if os.path.exists(path):
            path = str(Path(path).absolute())
        self._file = c_string("the file", path)
        self._name = c_string("the name", name)
        self._parameters: list[Parameter] | None = None
        if parameters is not None:
            texts = parameters.split(",") if parameters.strip() else []
            self._parameters = [_parse(text.strip()) for text in texts]

    @classmethod
    def from_source(
        cls, source: str | bytes, name: str, parameters: str | None = None, *, language: str
    ) -> Kernel:
        """`language` is the extension that a file would have, such as "c", "cl" or "cu"."""
        if not language.isalnum():
            raise InvalidArgumentError(f"language is {language!r}, not an extension such as 'cl'")
        data = source.encode() if isinstance(source, str) else source
        # The same source gets the same name, and so its entry in the kernel cache.
        file = f"source-{hashlib.sha256(data).hexdigest()[:_HASH_DIGITS]}.{language}"
        call("register_file", file.encode(), data, len(data))
        return cls(file, name, parameters)

    def __repr__(self) -> str:
        return f"Kernel({os.fsdecode(self._file)!r}, {os.fsdecode(self._name)!r})"
