"""Arrays in a device's memory."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import (
    _abi,
    _blocking,
    _buffer,
    _consumers,
    _cuda_interface,
    _dlpack,
    _foreign,
    _layout,
    _native,
    _preview,
    _stream_state,
)
from ._buffer import Buffer
from ._dtypes import DType, check_conversion, check_dtype, dtype_of, name_of
from ._errors import InvalidArgumentError
from ._keepalive import Keepalive, Keepalives
from ._library import ProcessLocal

if TYPE_CHECKING:
    from ._device import Device

# DLPack's value of `stream` for a consumer that does its own ordering.
_NO_ORDERING = -1


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[Array, object], Any]:
    def on_host(array: Array, other: object) -> Any:
        if other is None or isinstance(other, str):
            return NotImplemented
        return compare(_numbers_of(array), _numbers_of(other))

    return on_host


class Array(_native.Array, ProcessLocal):
    """An array in a device's memory, made by a `Device` or by `from_dlpack`, or a view of one.

    Its memory is released once nothing refers to it and no queued work can use it. Methods that
    read or write it first wait for the streams that use it, and return when they are done.
    """

    def __init__(self, device: Device, buffer: Buffer) -> None:
        super().__init__(buffer)
        self._device = device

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
    def strides(self) -> tuple[int, ...]:
        """In bytes."""
        return self._buffer.strides

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def memory(self) -> str:
        """As in `Device.empty`."""
        return self._buffer.region.memory

    @property
    def nbytes(self) -> int:
        return self._buffer.nbytes

    @property
    def address(self) -> int:
        """The pointer, for C code and structs. Work that gets it so is not known to the array."""
        if not self._buffer.has_address:
            raise InvalidArgumentError("a view at an offset into an OpenCL buffer has no address")
        self._buffer.region.expose()
        return self._buffer.address

    def _wait_and_fetch(self) -> NDArray[Any]:
        return _blocking.read(self._buffer)

    def copy(self) -> Array:
        """A C-contiguous copy in the same kind of memory."""
        _check_not_captured("copy")
        target = _buffer.allocate(self._device.id, self.shape, self.dtype, self.memory)
        _blocking.initialize(self._buffer, target)
        return Array(self._device, target)

    def fill(self, value: object) -> None:
        """Sets each element. `Queue.fill` does so without waiting."""
        self._check_assignment()
        _blocking.fill(self._buffer, element_of(value, self.dtype))

    def reshape(self, *shape: Any) -> Array:
        """A view, as from NumPy. Raises where that would make a copy."""
        wanted = shape[0] if len(shape) == 1 else shape
        return self._view(_layout.reshape(self._buffer.layout, wanted, self.dtype.itemsize))

    def transpose(self, *axes: Any) -> Array:
        """A view with its axes in that order, or else in reverse."""
        given = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if given is None else np.ravel(given).tolist()
        return self._view(_layout.transpose(self._buffer.layout, tuple(order)))

    @property
    def T(self) -> Array:
        return self.transpose()

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another dtype. If its size differs, so does the last axis."""
        new, (address, shape, strides) = dtype_of(dtype), self._buffer.layout
        check_dtype("the view", new)
        old = self.dtype.itemsize
        if new.itemsize != old:
            if (
                not shape
                or not _layout.is_compact(shape[-1:], strides[-1:], old)
                or shape[-1] * old % new.itemsize
            ):
                raise InvalidArgumentError(
                    f"the last axis of {self._label()} is no row of {name_of(new)}"
                )
            shape, strides = (
                (*shape[:-1], shape[-1] * old // new.itemsize),
                (*strides[:-1], new.itemsize),
            )
        return Array(
            self._device, self._buffer.viewed(_layout.Layout(address, shape, strides), new)
        )

    def _view(self, layout: _layout.Layout) -> Array:
        return Array(self._device, self._buffer.viewed(layout))

    def _select(self, items: tuple[Any, ...]) -> Buffer:
        return self._buffer.viewed(_layout.index(self._buffer.layout, items))

    def _check_assignment(self) -> None:
        self._buffer.check_writable("the array")
        _check_not_captured("write")

    def __getitem__(self, key: Any) -> Any:
        """A view, or as in NumPy, the value of a single element."""
        items = key if isinstance(key, tuple) else (key,)
        buffer = self._select(items)
        if buffer.shape or any(item is ... for item in items):
            return Array(self._device, buffer)
        return _elements_of(buffer)[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        """Converts and broadcasts as NumPy does. `Queue.copy` does neither, and does not wait."""
        self._check_assignment()
        target = self._select(key if isinstance(key, tuple) else (key,))
        _blocking.write(_values_of(value, self.dtype), target)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(_elements_of(self._buffer))
        return (self[i] for i in range(len(self)))

    def __bytes__(self) -> bytes:
        return self.to_numpy().tobytes()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth value of {self._label()} is ambiguous; use `is not None`, its size, "
                "or any() or all() of its to_numpy()"
            )
        return bool(_numbers_of(self))

    def __contains__(self, value: object) -> bool:
        return bool(np.any(self == value))

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __hash__ = object.__hash__

    def _refuse_update(self, other: object) -> NoReturn:
        """Python would bind the name to NumPy's result, and leave the array as it was."""
        raise TypeError("an Array has no arithmetic; compute with to_numpy(), and assign to [...]")

    __iadd__ = __isub__ = __imul__ = __imatmul__ = __itruediv__ = __ifloordiv__ = _refuse_update
    __imod__ = __ipow__ = __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = _refuse_update

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        region = self._buffer.region
        if _abi.platform_of(region.device) != _abi.CUDA or region.memory == "pinned":
            raise AttributeError(f"{self._label()} is not in CUDA's memory")
        return _cuda_interface.lend(self._buffer)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """Waits for the streams that use the array, and returns a view of its memory."""
        if not self._buffer.region.is_host_visible:
            raise TypeError(
                f"the host cannot see the memory of {self._label()}; to_numpy() copies it"
            )
        self._buffer.region.wait()
        view = self._buffer.as_numpy()
        if copy is False and dtype is not None and view.dtype != dtype:
            raise ValueError(f"cannot turn {view.dtype} into {np.dtype(dtype)} without a copy")
        return view.astype(view.dtype if dtype is None else dtype, copy=bool(copy))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        # These would take the refusal of `__array__` for a difference.
        if function in (np.array_equal, np.array_equiv):
            named = {name: _numbers_of(value) for name, value in kwargs.items()}
            return function(*map(_numbers_of, args), **named)
        others = [kind for kind in types if not issubclass(kind, Array)]
        return np.empty(0).__array_function__(function, others, args, kwargs)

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
                raise BufferError(
                    f"the host cannot see the memory of {self._label()} without a copy"
                )
            if copy or not region.is_host_visible:
                buffer = _buffer.from_numpy("the copy", self.to_numpy())
        elif device != self.__dlpack_device__() or device[0] in (_dlpack.OPENCL, _dlpack.ROCM):
            raise BufferError(
                f"cannot export {self._label()} to DLPack device {device}; ask for a copy on the CPU, "
                "or use pinned or unified memory"
            )
        elif copy:
            buffer = self.copy()._buffer
        if stream != _NO_ORDERING:
            region.wait()
        if device[0] in (_dlpack.CUDA, _dlpack.CUDA_MANAGED):
            _consumers.note_export(buffer.region, stream)
        is_copy = buffer is not self._buffer
        return _dlpack.lend(buffer, (device[0], device[1]), max_version, is_copy)

    def _label(self) -> str:
        memory = f"in {self.memory} memory " * (self.memory != "device")
        return f"Array of {name_of(self.dtype)}, shape {self.shape}, {memory}on {self.device!r}"

    def __repr__(self) -> str:
        return f"<{self._label()}:\n{_preview.values_of(self._buffer)}>"


def _check_not_captured(verb: str) -> None:
    if _stream_state.captures.count:
        raise InvalidArgumentError(
            f"this would {verb} the array now, and not be captured; use the queue's fill or copy"
        )


def _elements_of(buffer: Buffer) -> NDArray[Any]:
    """Read-only, or a write to a record's field would go to this copy and be lost."""
    values = _blocking.read(buffer)
    values.flags.writeable = False
    return values


def _numbers_of(value: Any) -> Any:
    """What NumPy can compare, for an array of any library. All else stays as it is."""
    if isinstance(value, np.ndarray) or not _foreign.is_array(value):
        return value
    values = _blocking.read(_foreign.buffer_of("the array", value, None))
    check_conversion(None, values.dtype)
    return values


def _values_of(value: Any, dtype: DType) -> Buffer:
    """Another dtype is converted on the host, wherever the value is."""
    if isinstance(value, Array) or not _foreign.is_for_numpy(value):
        buffer = _foreign.buffer_of("the value", value, None)
        if buffer.dtype == dtype:
            return buffer
        value = _blocking.read(buffer)
    elif isinstance(value, np.number) and dtype.kind in "iu":
        value = value.item()  # Or NumPy would wrap around what does not fit.
    return _foreign.source_of(value, dtype)


def element_of(value: object, dtype: DType) -> bytes:
    values = _values_of(value, dtype)
    if values.nbytes != dtype.itemsize:
        raise InvalidArgumentError(f"the value must be one element, but has shape {values.shape}")
    return _blocking.read(values).tobytes()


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
