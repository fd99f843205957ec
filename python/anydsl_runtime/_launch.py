"""Turns a kernel, its arguments and a grid into the runtime's description of a launch."""

import ctypes
import functools
import math
from collections.abc import Sequence
from numbers import Complex, Integral, Real
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from . import _abi
from ._array import buffer_of, is_array
from ._buffer import Buffer, check_dtype
from ._errors import InvalidArgumentError
from ._keepalive import Keepalive, Keepalives
from ._kernel import Kernel, Parameter
from ._library import UINT32_MAX, in_range
from ._region import Region
from ._stream_state import StreamState

#: One number for each axis.
Extent = SupportsIndex | Sequence[SupportsIndex]

_AXES = 3
_BYTES_PER_LOAD = 1024
_WORD_BYTES = ctypes.sizeof(ctypes.c_void_p)
_USER_ADDRESSES = range(2**16, 2**56)
_POINTERS = (type(None), ctypes.c_void_p)
_STRUCTS = (np.void, ctypes.Structure, ctypes.Union)
#: What can become a number of each of NumPy's kinds.
_NUMBERS = {"b": np.bool_, "i": Integral, "u": Integral, "f": Real, "c": Complex}


class _Value(NamedTuple):
    kind: int
    data: bytes
    dtype: np.dtype[Any] | None  # Of the value, or of what it points to, if that is known.


def sizes_of(what: str, extent: Extent, most: int) -> tuple[int, ...]:
    if isinstance(extent, int):
        return (in_range(what, extent, most=most),)
    sizes: Any = extent.tolist() if isinstance(extent, np.ndarray) else extent
    sizes = sizes if isinstance(sizes, Sequence) else (sizes,)
    return tuple(in_range(what, size, most=most) for size in sizes)


def _axes(what: str, extent: Extent) -> tuple[int, ...]:
    sizes = sizes_of(what, extent, UINT32_MAX)
    if not 1 <= len(sizes) <= _AXES:
        raise InvalidArgumentError(f"{what} has {len(sizes)} axes, but must have 1 to {_AXES}")
    return sizes + (1,) * (_AXES - len(sizes))


def _pointer(address: int | None, writes: bool, dtype: np.dtype[Any] | None) -> _Value:
    kind = _abi.ARG_POINTER if writes else _abi.ARG_CONST_POINTER
    return _Value(kind, bytes(ctypes.c_void_p(address)), dtype)


def _c_alignment(what: str, dtype: np.dtype[Any]) -> int:
    """The alignment that C gives the type. NumPy packs a struct unless told otherwise."""
    if not dtype.fields:
        return dtype.alignment
    fields = [(_c_alignment(what, field[0].base), field[1]) for field in dtype.fields.values()]
    alignment = max(own for own, _ in fields)
    if dtype.itemsize % alignment or any(offset % own for own, offset in fields):
        raise InvalidArgumentError(f"{what} lacks C's padding; make its dtype with align=True")
    return alignment


@functools.cache
def _opaque(size: int) -> np.dtype[Any]:
    return np.dtype((np.void, size))


def _struct(what: str, value: np.void | ctypes.Structure | ctypes.Union) -> _Value:
    if not isinstance(value, np.void):
        return _Value(_abi.ARG_STRUCT, bytes(value), _opaque(ctypes.sizeof(value)))
    check_dtype(what, value.dtype)
    _c_alignment(what, value.dtype)
    return _Value(_abi.ARG_STRUCT, value.tobytes(), value.dtype)


@functools.cache
def _limits(dtype: np.dtype[Any]) -> tuple[int, int]:
    limits = np.iinfo(dtype) if dtype.kind in "iu" else np.finfo(dtype)
    return int(limits.min), int(limits.max)


def _number(what: str, value: Any, dtype: np.dtype[Any]) -> _Value:
    """Rounds a float, and changes no other value."""
    if not issubclass(type(value), (bool, _NUMBERS[dtype.kind])):
        raise TypeError(f"{what} must be {dtype}, not {type(value).__name__}")
    if dtype.kind in "iu":
        in_range(what, value, *_limits(dtype))
    elif dtype.kind in "fc":
        for part in (value.real, value.imag):
            # As Python numbers, since NumPy would compare in the narrower type.
            size = abs(part.item() if isinstance(part, np.generic) else part)
            if _limits(dtype)[1] < size < math.inf:
                raise InvalidArgumentError(f"{what} is too large for {dtype}")
    return _Value(_abi.ARG_VALUE, dtype.type(value).tobytes(), dtype)


def _scalar(what: str, value: object, parameter: Parameter | None) -> _Value:
    if isinstance(value, _STRUCTS) and not (parameter and parameter.dtype is not None):
        return _struct(what, value)
    if isinstance(value, ctypes._SimpleCData) and not isinstance(value, _POINTERS):
        value = np.ctypeslib.as_array(value)[()] if isinstance(value.value, int | float) else value
    if parameter is None:
        if isinstance(value, np.generic) and value.dtype.kind in _NUMBERS:
            return _Value(_abi.ARG_VALUE, value.tobytes(), value.dtype)
        raise TypeError(
            f"{what} is {type(value).__name__}, which has no C type; pass such as np.int32(1), "
            "or give the Kernel its parameters"
        )
    if parameter.dtype is None:
        raise TypeError(f"{what} must be a struct, not {type(value).__name__}")
    return _number(what, value, parameter.dtype)


def _addresses_in(struct: bytes) -> set[int]:
    """The words that may be pointers, through which the kernel may write the program's memory."""
    words = memoryview(struct)[: len(struct) // _WORD_BYTES * _WORD_BYTES].cast("P")
    return {word for word in words if word in _USER_ADDRESSES}


def _check_array(what: str, buffer: Buffer, parameter: Parameter | None, device: int) -> None:
    region = buffer.region
    if parameter and parameter.dtype is not None and parameter.dtype != buffer.dtype:
        raise TypeError(f"{what} must be {parameter.text}, not an array of {buffer.dtype}")
    if buffer.is_readonly and not (parameter and parameter.is_const):
        raise InvalidArgumentError(f"{what} is read-only, and the Kernel does not declare it const")
    if buffer.nbytes and buffer.address % buffer.dtype.alignment:
        raise InvalidArgumentError(f"{what} is not aligned for {buffer.dtype}")
    # CUDA and HSA would take any pointer on trust, and lose the device over it.
    same_platform = _abi.platform_of(region.device) == _abi.platform_of(device)
    if not same_platform and not (device == _abi.HOST and region.is_host_visible):
        raise InvalidArgumentError(
            f"{what} is in memory that the device cannot use; Device.array makes a copy there"
        )


class Launch:
    """`native` is valid while this lives."""

    def __init__(
        self,
        state: StreamState,
        kernel: Kernel,
        arguments: Sequence[object],
        grid: Extent,
        block: Extent,
        shared_bytes: int,
    ) -> None:
        if not isinstance(kernel, Kernel):
            raise TypeError(f"the kernel must be a Kernel, not {type(kernel).__name__}")
        count, declared = len(arguments), kernel._parameters
        if declared is not None and len(declared) != count:
            raise TypeError(f"{kernel!r} takes {len(declared)} arguments, but was given {count}")
        self._uses: list[tuple[Region, bool]] = []
        self.keepalives: Keepalives = []
        values = [
            self._convert(state, f"argument {i}", argument, declared[i] if declared else None)
            for i, argument in enumerate(arguments)
        ]
        kinds, data, dtypes = zip(*values, strict=True) if values else ((), (), ())
        sizes = [*map(len, data)]
        self.load = 1 + sum(sizes) // _BYTES_PER_LOAD
        self._data = (ctypes.c_char_p * count)(*data)
        self._function = function = kernel._function(state.device)
        function.signature.check(dtypes)
        self.native = _abi.Launch(
            **function.members,
            grid=_axes("the grid", grid),
            block=_axes("the block", block),
            shared_bytes=in_range("shared_bytes", shared_bytes),
            args=_abi.Args(
                data=(ctypes.c_void_p * count).from_address(ctypes.addressof(self._data)),
                sizes=(ctypes.c_uint32 * count)(*sizes),
                kinds=(ctypes.c_uint8 * count)(*kinds),
                count=count,
            ),
        )

    def note_uses(self, state: StreamState) -> None:
        for region, writes in self._uses:
            region.note_use(state, writes)

    def _convert(
        self, state: StreamState, what: str, value: object, parameter: Parameter | None
    ) -> _Value:
        is_pointer = is_array(value) or isinstance(value, _POINTERS)
        if parameter and parameter.is_pointer != is_pointer:
            raise TypeError(f"{what} must be {parameter.text}, not {type(value).__name__}")
        if not is_pointer:
            scalar = _scalar(what, value, parameter)
            if scalar.kind == _abi.ARG_STRUCT and state.device == _abi.HOST:
                self.keepalives += [
                    Keepalive(None, pointer=word) for word in _addresses_in(scalar.data)
                ]
            return scalar
        writes = not (parameter and parameter.is_const)
        if isinstance(value, _POINTERS):
            address = value.value if value else None
            if address and writes:  # So that a copy from there knows to wait.
                self.keepalives.append(Keepalive(None, pointer=address))
            return _pointer(address, writes, None)
        buffer = buffer_of(what, value, state)
        _check_array(what, buffer, parameter, state.device)
        buffer.region.check_input(is_certain=not writes)
        self._uses.append((buffer.region, writes))
        self.keepalives += buffer.keepalives(writes)
        is_untyped = parameter and parameter.is_void
        return _pointer(buffer.address, writes, None if is_untyped else buffer.dtype)
