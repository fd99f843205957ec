"""The memory and the values of whatever a program passes for an array."""

import sys
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _buffer, _cuda_interface, _dlpack, _native
from ._buffer import Buffer
from ._dtypes import DType, check_conversion, name_of
from ._stream_state import StreamState


def is_array(value: object) -> bool:
    if isinstance(value, np.generic):  # Recent NumPy's scalars have DLPack too.
        return False
    return hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")


def buffer_of(what: str, value: object, consumer: StreamState | None) -> Buffer:
    """The memory of any kind of array, without a copy. `what` names it in messages."""
    if isinstance(value, _native.Array):
        return value._buffer
    if isinstance(value, np.ndarray):
        return _buffer.from_numpy(what, value)
    if hasattr(value, "__dlpack__"):
        return _dlpack.borrow(what, value, consumer)
    if is_array(value):
        return _cuda_interface.borrow(what, value, consumer)
    raise TypeError(f"{what} must be a NumPy, DLPack or CUDA array, not {type(value).__name__}")


def _refuse_masks(data: object) -> None:
    """`np.asarray` would drop the masks of arrays in lists as well."""
    _buffer.refuse_mask("the data", data)
    if not isinstance(data, list | tuple | deque) or "numpy.ma" not in sys.modules:
        return
    if any(issubclass(kind, list | tuple | deque | np.ndarray) for kind in set(map(type, data))):
        for item in data:
            _refuse_masks(item)


def _as_numpy(data: object, dtype: DType | None) -> NDArray[Any]:
    _refuse_masks(data)
    if hasattr(data, "__array__"):
        try:
            return np.asanyarray(data)
        except TypeError:  # As from PyTorch, for a type that NumPy lacks.
            if not is_array(data):
                raise
    if is_array(data):
        return buffer_of("the data", data, None).as_numpy()
    if dtype is not None:
        check_conversion(None, dtype)
    return np.asanyarray(data, dtype)


def is_for_numpy(data: Any) -> bool:
    if isinstance(data, np.ndarray) or not is_array(data):
        return True
    return hasattr(data, "__dlpack__") and _dlpack.is_on_host(data)


def source_of(data: Any, dtype: DType | None) -> Buffer:
    """As `buffer_of`, but takes all that NumPy does, and converts what is on the host."""
    if not is_for_numpy(data):
        buffer = buffer_of("the data", data, None)
        if dtype is not None and buffer.dtype != dtype:
            raise TypeError(
                f"cannot convert {name_of(buffer.dtype)} to {name_of(dtype)} on a device"
            )
        return buffer
    array = _as_numpy(data, dtype)
    _buffer.refuse_mask("the data", array)
    # Converting reads it, so this cannot be left to the copy.
    _buffer.wait_for_writers(array)
    if dtype is not None:
        check_conversion(array.dtype, dtype)
    array = np.asarray(array, dtype)
    native = np.asarray(array, array.dtype.newbyteorder("="), order="C")
    return _buffer.from_numpy("the data", native)
