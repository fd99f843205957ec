"""The types of arrays' elements, with those that NumPy lacks."""

import functools
import importlib
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._errors import InvalidArgumentError

DType = np.dtype[Any]
#: DLPack's code, bits and lanes.
Encoding = tuple[int, int, int]

_FLOAT8S = ("e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")
_NUMPY_CODES = {0: "int", 1: "uint", 2: "float", 5: "complex", 6: "bool"}
#: The types that NumPy lacks, by name. Imports add those that have none.
_lacking: dict[str, Encoding] = {
    "bfloat16": (4, 16, 1),
    **{f"float8_{name}": (code, 8, 1) for code, name in enumerate(_FLOAT8S, start=7)},
}


@functools.cache
def _stand_in(name: str) -> DType:
    """The type of ml_dtypes, or else a record with one field of that name, which holds the bits."""
    with suppress(ImportError, AttributeError):
        dtype: DType = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
        return dtype
    _, bits, lanes = _lacking[name]
    return np.dtype([(name, f"V{bits * lanes // 8}")])


def dtype_of(given: DTypeLike) -> DType:
    return _stand_in(given) if isinstance(given, str) and given in _lacking else np.dtype(given)


def is_opaque(dtype: DType) -> bool:
    """Whether it stands for numbers that NumPy cannot compute with."""
    return dtype.names is not None and len(dtype.names) == 1 and dtype.names[0] in _lacking


def name_of(dtype: DType) -> str:
    return dtype.names[0] if dtype.names and is_opaque(dtype) else str(dtype)


def encoding_if_lacking(dtype: DType) -> Encoding | None:
    return _lacking.get(name_of(dtype))


def decode(what: str, encoding: Encoding) -> DType:
    code, bits, lanes = encoding
    name = f"{_NUMPY_CODES.get(code)}{bits}".replace("bool8", "bool")
    # NumPy's wider floats are C's long double, and not IEEE's.
    if lanes == 1 and name in np.sctypeDict and name not in ("float128", "complex256"):
        return np.dtype(name)
    if bits * lanes % 8 or bits * lanes == 0:
        raise TypeError(f"{what} has elements of {bits * lanes} bits, which are no whole bytes")
    names = {known: name for name, known in _lacking.copy().items()}
    name = names.get(encoding, f"dlpack{code}_{bits}x{lanes}")
    _lacking[name] = encoding
    return _stand_in(name)


def hides_fields(view: DType, whole: DType) -> bool:
    """As NumPy's `records[["x", "z"]]` does, whose padding is the field "y"."""
    names = whole.names or ()
    if view.itemsize == whole.itemsize and {*(view.names or ())} < {*names}:
        return True
    return any(hides_fields(view, whole[name].base) for name in names)


def check_dtype(what: str, dtype: DType) -> None:
    if dtype.hasobject or dtype.kind not in "biufcV" or dtype.itemsize == 0 or dtype.subdtype:
        raise TypeError(f"{what} has dtype {dtype}, but devices take numbers and structs of them")
    if dtype.newbyteorder("=") != dtype:
        raise InvalidArgumentError(f"{what} has dtype {dtype}, not this machine's byte order")


def check_conversion(source: DType | None, target: DType) -> None:
    """NumPy would take the bits of a stand-in for its value. None is for Python's own numbers."""
    for dtype in (target,) if source is None else (source, target):
        if is_opaque(dtype) and (source is None or source != target):
            raise TypeError(
                f"NumPy cannot convert to or from {name_of(dtype)}; install ml_dtypes, "
                "or take a view of the bits"
            )
