"""The bytes of arguments that are passed by value. Types are named as in a signature."""

import ctypes
import functools
import struct
from collections.abc import Sequence
from numbers import Complex, Integral, Real
from typing import Any

import numpy as np

from . import _abi, _native
from ._dtypes import DType, check_dtype, dtype_of
from ._errors import InvalidArgumentError

_WORD_BYTES = ctypes.sizeof(ctypes.c_void_p)
_USER_ADDRESSES = range(2**16, 2**56)
#: What can become a number of each type, by the type's first letters.
_SOURCES = {"bo": np.bool_, "in": Integral, "ui": Integral, "fl": Real, "bf": Real, "co": Complex}
#: The types that the native module converts to, with their numbers.
C_TYPES = {
    name: number
    for number, name in enumerate(_abi.TYPES)
    if name not in ("unknown", "float16", "bfloat16", "record")
}


def check_number(what: str, value: object, name: str) -> None:
    if not issubclass(type(value), (bool, _SOURCES[name[:2]])):
        raise TypeError(f"{what} must be {name}, not {type(value).__name__}")


def _to_bfloat16(value: float) -> bytes:
    """The upper half of a float32, rounded to even."""
    (bits,) = struct.unpack("=I", struct.pack("=f", value))
    upper = bits >> 16 if np.isnan(value) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    if upper & 0x7FFF == 0x7F80 and not np.isinf(value):
        raise OverflowError
    return struct.pack("=H", upper)


def number(what: str, value: Any, name: str) -> bytes:
    """Rounds a float, and changes no other value."""
    if isinstance(value, np.generic) and value.dtype == dtype_of(name):
        return value.tobytes()
    check_number(what, value, name)
    if name in C_TYPES:
        return _native.pack_number(what, value, C_TYPES[name])
    if name.startswith("complex"):
        part = np.finfo(name).dtype.name
        return number(what, value.real, part) + number(what, value.imag, part)
    (wide,) = struct.unpack("=d", number(what, value, "float64"))
    try:
        return struct.pack("=e", wide) if name == "float16" else _to_bfloat16(wide)
    except OverflowError:
        raise InvalidArgumentError(f"{what} is too large for {name}") from None


def vector(what: str, values: Sequence[Any], name: str, lanes: int) -> bytes:
    if len(values) != lanes:
        raise TypeError(f"{what} must be {name}x{lanes}, not {len(values)} numbers")
    return b"".join(number(what, value, name) for value in values)


def _c_alignment(what: str, dtype: DType) -> int:
    """The alignment that C gives the type. NumPy packs a struct unless told otherwise."""
    if not dtype.fields:
        return dtype.alignment
    fields = [(_c_alignment(what, field[0].base), field[1]) for field in dtype.fields.values()]
    alignment = max(own for own, _ in fields)
    if dtype.itemsize % alignment or any(offset % own for own, offset in fields):
        raise InvalidArgumentError(f"{what} lacks C's padding; make its dtype with align=True")
    return alignment


@functools.cache
def _opaque(size: int) -> DType:
    return np.dtype((np.void, size))


def record(what: str, value: np.void | ctypes.Structure | ctypes.Union) -> tuple[bytes, DType]:
    if not isinstance(value, np.void):
        return bytes(value), _opaque(ctypes.sizeof(value))
    check_dtype(what, value.dtype)
    _c_alignment(what, value.dtype)
    return value.tobytes(), value.dtype


def addresses_in(data: bytes) -> set[int]:
    """The words that may be pointers, through which the kernel may write the program's memory."""
    words = memoryview(data)[: len(data) // _WORD_BYTES * _WORD_BYTES].cast("P")
    return {word for word in words if word in _USER_ADDRESSES}
