"""Arrays in a device's memory."""

from __future__ import annotations

import functools
import sys
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _buffer, _consumers, _copy, _dlpack
from ._buffer import Buffer
from ._keepalive import Keepalive, Keepalives
from ._library import ProcessLocal
from ._stream_state import StreamState

if TYPE_CHECKING:
    from ._device import Device

# DLPack's value of `stream` for a consumer that does its own ordering.
_NO_ORDERING = -1


class Array(ProcessLocal):
    """A C-contiguous array, made by `Device.array`, `Device.empty` or `from_dlpack`.

    Its memory is released once nothing refers to it and no queued work can use it.
    """

    def __init__(self, device: Device, buffer: Buffer) -> None:
        self._device, self._buffer = device, buffer

    @property
    def device(self) -> Device:
        return self._device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._buffer.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._buffer.dtype

    @property
    def nbytes(self) -> int:
        return self._buffer.nbytes

    @property
    def address(self) -> int:
        """The pointer, for C code and structs. Work that gets it so is not known to the array."""
        self._buffer.region.expose()
        return self._buffer.address

    def to_numpy(self) -> NDArray[Any]:
        """Waits for the streams that use the array, and returns a copy on the host."""
        result = np.empty(self.shape, self.dtype)
        _copy.copy_now(self._buffer, _buffer.from_numpy("the result", result))
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """Waits for the streams that use the array, and returns a view of its memory."""
        if not self._buffer.region.is_host_visible:
            raise TypeError(f"the host cannot see the memory of {self!r}; to_numpy() copies it")
        self._buffer.region.wait()
        view = self._buffer.as_numpy()
        if copy is False and dtype is not None and view.dtype != dtype:
            raise ValueError(f"cannot turn {view.dtype} into {np.dtype(dtype)} without a copy")
        return view.astype(view.dtype if dtype is None else dtype, copy=bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self._buffer.region)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Waits for the streams that use the array, so that it is ready on any of the consumer's."""
        buffer, region = self._buffer, self._buffer.region
        device = tuple(dl_device or self.__dlpack_device__())
        if device == (_dlpack.CPU, 0):
            if copy is False and not region.is_host_visible:
                raise BufferError(f"the host cannot see the memory of {self!r} without a copy")
            if copy or not region.is_host_visible:
                buffer = _buffer.from_numpy("the copy", self.to_numpy())
        elif device != self.__dlpack_device__() or device[0] in (_dlpack.OPENCL, _dlpack.ROCM):
            raise BufferError(
                f"cannot export {self!r} to DLPack device {device}; ask for a copy on the CPU, "
                "or use pinned or unified memory"
            )
        elif copy:
            buffer = _buffer.allocate(region.device, self.shape, self.dtype, region.memory)
            _copy.copy_now(self._buffer, buffer)
        if stream != _NO_ORDERING:
            region.wait()
        if device[0] in (_dlpack.CUDA, _dlpack.CUDA_MANAGED):
            _consumers.note_export(buffer.region, stream)
        is_copy = buffer is not self._buffer
        return _dlpack.lend(buffer, (device[0], device[1]), max_version, is_copy)

    def __repr__(self) -> str:
        return f"<Array of {self.dtype}, shape {self.shape}, on {self.device!r}>"


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def buffer_of(what: str, value: object, consumer: StreamState | None) -> Buffer:
    """The memory of any kind of array, without a copy. `what` names it in messages."""
    if isinstance(value, Array):
        return value._buffer
    if isinstance(value, np.ndarray):
        return _buffer.from_numpy(what, value)
    if is_array(value):
        return _dlpack.borrow(what, value, consumer)
    raise TypeError(f"{what} must be a NumPy or DLPack array, not {type(value).__name__}")


def arrays_kept_by(function: object) -> Keepalives:
    """The arrays that a callable holds itself, as far as they count towards its stream's bound."""
    values = [getattr(function, "__self__", None), *(getattr(function, "__defaults__", None) or ())]
    if isinstance(function, functools.partial):
        values += [*function.args, *function.keywords.values()]
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # The variable is not set yet.
            values.append(cell.cell_contents)
    return [
        Keepalive(one, id(one), one.nbytes) for one in values if isinstance(one, Array | np.ndarray)
    ]


def _refuse_masks(data: object) -> None:
    """`np.asarray` would drop the masks of arrays in lists as well."""
    _buffer.refuse_mask("the data", data)
    if not isinstance(data, list | tuple | deque) or "numpy.ma" not in sys.modules:
        return
    if any(issubclass(kind, list | tuple | deque | np.ndarray) for kind in set(map(type, data))):
        for item in data:
            _refuse_masks(item)


def source_of(data: Any, dtype: DTypeLike | None) -> Buffer:
    """As `buffer_of`, but takes all that NumPy does, and converts what is on the host."""
    if is_array(data) and not isinstance(data, np.ndarray) and not _dlpack.is_on_host(data):
        buffer = buffer_of("the data", data, None)
        if dtype is not None and buffer.dtype != dtype:
            raise TypeError(f"cannot convert {buffer.dtype} to {np.dtype(dtype)} on a device")
        return buffer
    if is_array(data) and not hasattr(data, "__array__"):
        data = np.from_dlpack(data)
    _refuse_masks(data)
    array = np.asanyarray(data, None if hasattr(data, "__array__") else dtype)
    _buffer.refuse_mask("the data", array)
    # Converting reads it, so this cannot be left to the copy.
    _buffer.wait_for_writers(array)
    array = np.asarray(array, dtype)
    native = np.asarray(array, array.dtype.newbyteorder("="), order="C")
    return _buffer.from_numpy("the data", native)
