"""What each parameter of a kernel takes: by the signature that is stated, and by its source."""

from __future__ import annotations

import ctypes
import math
import re
from typing import Any, NamedTuple

import numpy as np

from . import _abi, _native, _values
from ._buffer import Buffer
from ._dtypes import DType, dtype_of, encoding_if_lacking, name_of
from ._errors import InvalidArgumentError
from ._foreign import buffer_of, is_array
from ._keepalive import Keepalive, Keepalives
from ._reflection import ParameterInfo, takes
from ._stream_state import StreamState

# Only names with a width: C's float and int are half as wide as NumPy's.
_STATED = re.compile(
    r"(?P<const>const\s+)?"
    r"(?P<type>u?int(8|16|32|64)|float(16|32|64)|bfloat16|complex(64|128)|bool|struct"
    r"|(void|float8_(e3m4|e4m3(b11fnuz|fn|fnuz)?|e5m2(fnuz)?|e8m0fnu))(?=\s*\*))"
    r"((?<=\d)x(?P<lanes>2|3|4|8|16)|\s*(?P<pointer>\*)?)"
)
_POINTERS = (type(None), ctypes.c_void_p)
_RECORDS = (np.void, ctypes.Structure, ctypes.Union)
_UNDECLARED = ParameterInfo("", "unknown", "unknown", 1, 0, 0, is_const=False)

#: An argument's kind, its bytes, and what the work must keep alive for it.
Value = tuple[int, bytes, Keepalives]


class Stated(NamedTuple):
    """One parameter of a signature."""

    text: str
    type: str
    lanes: int
    is_pointer: bool
    is_const: bool

    def as_declared(self) -> ParameterInfo:
        kind = "pointer" if self.is_pointer else "value"
        return ParameterInfo("", kind, "unknown", self.lanes, 0, 0, self.is_const)


def _parse_one(text: str) -> Stated:
    match = _STATED.fullmatch(text)
    if not match:
        raise InvalidArgumentError(
            f"{text!r} is no parameter type; write such as 'int32', 'const float32*' or 'struct'"
        )
    lanes = int(match["lanes"] or 1)
    return Stated(text, match["type"], lanes, bool(match["pointer"]), bool(match["const"]))


def parse(signature: str) -> list[Stated]:
    return [_parse_one(text.strip()) for text in signature.split(",")] if signature.strip() else []


def _is_typed_number(value: object) -> bool:
    return isinstance(value, np.generic) and (
        value.dtype.kind in "biufc" or encoding_if_lacking(value.dtype) is not None
    )


class Parameter(_native.Parameter):
    """The native module asks once for each class of number, and for each dtype of `Array`."""

    def __init__(self, index: int, stated: Stated | None, declared: ParameterInfo | None) -> None:
        self._stated, self._declared = stated, declared or _UNDECLARED
        name = self._declared.name
        self._what = f"argument {index} ({name})" if name else f"argument {index}"
        is_const = self._declared.is_const or bool(stated and stated.is_const)
        super().__init__(self._what.encode(), is_const)
        # For a value: the type of its numbers, if it has any that are known, and how many.
        self._type: str | None = None
        self._lanes = 1
        self._is_value = not stated.is_pointer if stated else self._declared.kind == "value"
        if self._is_value and stated and stated.type != "struct":
            self._type, self._lanes = stated.type, stated.lanes
        elif self._is_value and self._declared.type not in ("unknown", "record"):
            self._type, self._lanes = self._declared.type, self._declared.lanes

    def _refuse(self, given: str) -> TypeError:
        wanted = self._stated.text if self._stated else str(self._declared)
        return TypeError(
            f"{self._what} must be {wanted.replace('struct', 'a struct')}, not {given}"
        )

    def _check_declared(self, dtype: DType) -> None:
        if not takes(self._declared, dtype):
            given = f"records of {dtype.itemsize} bytes, " * (dtype.names is not None)
            raise TypeError(
                f"{self._what} must be {self._declared}, but has {given}dtype {name_of(dtype)}"
            )

    def check_array(self, buffer: Buffer, device: int) -> bool:
        """True if the dtype decides, so that other arrays of it need no check."""
        what, stated, region = self._what, self._stated, buffer.region
        if stated and not stated.is_pointer:
            raise self._refuse("an array")
        if (
            stated
            and stated.type not in ("struct", "void")
            and dtype_of(stated.type) != buffer.dtype
        ):
            raise self._refuse(f"an array of {name_of(buffer.dtype)}")
        if buffer.is_readonly and not self.is_const:
            raise InvalidArgumentError(
                f"{what} is read-only, and the kernel does not declare it const"
            )
        # CUDA and HSA would take any pointer on trust, and lose the device over it.
        same_platform = _abi.platform_of(region.device) == _abi.platform_of(device)
        if not same_platform and not (device == _abi.HOST and region.is_host_visible):
            raise InvalidArgumentError(
                f"{what} is in memory that the device cannot use; Device.array makes a copy there"
            )
        buffer.check_pointer(what)
        if stated and stated.type == "void":
            return True
        self._check_declared(buffer.dtype)
        # OpenCL C gives three lanes the room of four.
        declared = self._declared
        if declared.lanes != 3 or declared.element_size != 4 * buffer.dtype.itemsize:
            return True
        if math.prod(buffer.shape[-1:]) % 4:
            raise TypeError(
                f"{what} is {declared}, whose vectors take the room of 4 numbers each, "
                f"but the array has the shape {buffer.shape}"
            )
        return False

    def convert(self, value: Any, state: StreamState) -> int | Value | Buffer:
        """For all but an `Array`. An int is the C type of all numbers of the value's class."""
        if isinstance(value, np.ndarray) and type(value) is np.ndarray and self._is_value:
            if value.ndim == 0:
                return self._as_value(value[()], state)
            if value.ndim == 1 and self._lanes > 1:
                return self._as_value(value.tolist(), state)
        if isinstance(value, _POINTERS):
            return self._pointer(value.value if value else None)
        if is_array(value):
            return buffer_of(self._what, value, state)
        if isinstance(value, ctypes._SimpleCData) and isinstance(value.value, int | float):
            return self._as_value(np.ctypeslib.as_array(value)[()], state)
        if self._lanes == 1 and not isinstance(value, (*_RECORDS, np.bool_, complex)):
            name = self._type_for(value)
            if name in _values.C_TYPES:
                _values.check_number(self._what, value, name)
                return _values.C_TYPES[name]
        return self._as_value(value, state)

    def _pointer(self, address: int | None) -> Value:
        if self._stated and not self._stated.is_pointer:
            raise self._refuse("a pointer")
        data = bytes(ctypes.c_void_p(address))
        if self.is_const:
            return _abi.ARG_CONST_POINTER, data, []
        # So that a copy from there knows to wait.
        return _abi.ARG_POINTER, data, [Keepalive(None, pointer=address)] if address else []

    def _type_for(self, value: Any) -> str:
        """For one number. A stated type converts any, and a declared one those without a type."""
        stated, name = self._stated, self._type
        if stated and (stated.type == "struct" or stated.is_pointer or stated.lanes > 1):
            raise self._refuse(type(value).__name__)
        if not stated and _is_typed_number(value):
            name = name_of(value.dtype)
        elif name in ("float32", "float64") and self._lanes == 2 and isinstance(value, complex):
            name = "complex64" if name == "float32" else "complex128"
        elif self._lanes > 1 or (name is None and self._declared.type != "unknown"):
            raise self._refuse(type(value).__name__)
        if name is None:
            raise TypeError(
                f"{self._what} is {type(value).__name__}, which has no C type; "
                "pass such as np.int32(1), or give the Kernel its parameters"
            )
        self._check_declared(dtype_of(name))
        return name

    def _as_value(self, value: Any, state: StreamState) -> Value:
        stated, name, lanes = self._stated, self._type, self._lanes
        if isinstance(value, _RECORDS):
            if stated and (stated.is_pointer or (stated.type != "struct" and lanes == 1)):
                raise self._refuse(type(value).__name__)
            data, dtype = _values.record(self._what, value)
        elif name and lanes > 1 and isinstance(value, tuple | list | ctypes.Array):
            data = _values.vector(self._what, value[:], name, lanes)
            dtype = np.dtype([("", dtype_of(name))] * lanes)
        else:
            return _abi.ARG_VALUE, _values.number(self._what, value, self._type_for(value)), []
        if name and lanes > 1:
            data, dtype = self._fit_vector(data, dtype, name)
        self._check_declared(dtype)
        addresses = _values.addresses_in(data) if state.device == _abi.HOST else ()
        return _abi.ARG_STRUCT, data, [Keepalive(None, pointer=word) for word in addresses]

    def _fit_vector(self, data: bytes, dtype: DType, name: str) -> tuple[bytes, DType]:
        """Three lanes take the room of four, unless the kernel says otherwise, as CUDA's do."""
        lanes, lane = self._lanes, dtype_of(name).itemsize
        size = self._declared.size or lane * (lanes + (lanes == 3))
        given = ParameterInfo("", "value", name, lanes, size, 0, is_const=False)
        if len(data) not in (lane * lanes, lane * (lanes + (lanes == 3))) or not takes(
            given, dtype
        ):
            raise self._refuse(f"a record of dtype {dtype}")
        if lanes != 3 or size not in (3 * lane, 4 * lane):
            return data, dtype
        return data.ljust(size, b"\0")[:size], np.dtype([("", dtype_of(name))] * (size // lane))
