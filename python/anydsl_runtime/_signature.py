"""Compares the types of arguments with those that a kernel's own source declares."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np

from . import _abi

#: Types that hold one another's bits by custom. A kernel does not care for an integer's sign.
_ALIKE = (
    {"bool", "int8", "uint8"},
    {"int16", "uint16", "float16"},
    {"int16", "uint16", "bfloat16"},
    {"int32", "uint32"},
    {"int64", "uint64"},
)
_BYTES = ("int8", "uint8")


def _numbers_in(dtype: np.dtype[Any]) -> set[str]:
    if dtype.fields:
        return set().union(*(_numbers_in(field[0].base) for field in dtype.fields.values()))
    if dtype.kind == "c":
        return {np.finfo(dtype).dtype.name}
    # A time is a count of ticks.
    return {"int64" if dtype.kind in "mM" else dtype.name if dtype.kind in "biuf" else "unknown"}


def _are_alike(given: str, declared: str) -> bool:
    return given in (declared, "unknown") or any({given, declared} <= alike for alike in _ALIKE)


class Declared(NamedTuple):
    """One parameter. What is not known is "unknown" or 0."""

    name: str
    type: str
    lanes: int
    element_size: int
    is_pointer: bool

    def takes(self, dtype: np.dtype[Any]) -> bool:
        """Whether a value, or the elements of an array, may have that dtype."""
        if self.type == "unknown":
            return True
        if self.is_pointer and (self.type in _BYTES or dtype.name in (*_BYTES, "void8", "bytes8")):
            return True
        if self.type == "record":
            # A flat array may hold records' members. The runtime checks the size of a value.
            return dtype.kind != "V" or self.element_size in (0, dtype.itemsize)
        if dtype.kind == "V" and self.element_size and dtype.itemsize % self.element_size:
            return False
        return any(_are_alike(number, self.type) for number in _numbers_in(dtype))

    def __str__(self) -> str:
        if self.type == "record":
            return f"{'records' if self.is_pointer else 'a record'} of {self.element_size} bytes"
        lanes = f"x{self.lanes}" if self.lanes > 1 else ""
        return f"{self.type}{lanes}{'*' if self.is_pointer else ''}"


class Signature:
    """The parameters that take arguments. A CPU kernel declares none."""

    def __init__(self, info: _abi.FunctionInfo) -> None:
        self._parameters = [
            Declared(
                (one.name or b"").decode(errors="replace"),
                _abi.TYPES[one.type.value],
                one.lanes,
                one.element_size,
                one.kind.value == _abi.PARAMETER_POINTER,
            )
            for one in info.parameters[: info.num_parameters]
            if one.kind.value != _abi.PARAMETER_SHARED
        ]
        self._accepted: tuple[np.dtype[Any] | None, ...] = ()

    def check(self, dtypes: tuple[np.dtype[Any] | None, ...]) -> None:
        """None agrees with any type. The runtime checks the number and kinds of the arguments."""
        # NumPy takes None for float64, so this goes by identity.
        if len(dtypes) == len(self._accepted) and all(map(operator.is_, dtypes, self._accepted)):
            return
        if len(dtypes) == len(self._parameters):
            for index, (dtype, declared) in enumerate(zip(dtypes, self._parameters, strict=True)):
                if dtype is not None and not declared.takes(dtype):
                    name = f" ({declared.name})" if declared.name else ""
                    given = f"records of {dtype.itemsize} bytes, " * (dtype.kind == "V")
                    raise TypeError(
                        f"argument {index}{name} must be {declared}, but has {given}dtype {dtype}"
                    )
        self._accepted = dtypes
