"""Devices and their streams."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import (
    _abi,
    _blocking,
    _buffer,
    _callbacks,
    _copy,
    _fill,
    _native,
    _packed,
    _resources,
    _sequence,
    _stream_state,
    _trace,
)
from ._array import Array, arrays_kept_by, element_of
from ._benchmark import Step, Timing, benchmark
from ._dtypes import dtype_of
from ._errors import InvalidArgumentError, NoDeviceError
from ._event import Event, Timer
from ._foreign import buffer_of, source_of
from ._kernel import Kernel
from ._launch import Launch
from ._layout import Extent, sizes_of
from ._library import ProcessLocal, c_string, call, in_range, last_error, when_collected

if TYPE_CHECKING:
    from typing_extensions import Self

Memory = Literal["device", "pinned", "unified"]

#: The library's platforms by number. One that takes no kind of file is only a reserved number.
_PLATFORMS: dict[int, str] = {
    number: call("platform_name", number).decode().lower().replace(" ", "")
    for number in range(1 << _abi.INDEX_SHIFT)
    if call("platform_extensions", number)
}


class Queue(_native.Queue):
    """Runs work in order: a `Stream`, or a `Device` as its own default stream.

    Any thread may call. Only `synchronize` and `benchmark` wait, unless the queue is full.
    """

    _device: Device

    @property
    def device(self) -> Device:
        return self._device

    @property
    def id(self) -> int:
        """What the C functions take as `dev`."""
        return self._state.stream

    def benchmark(
        self,
        kernel: Kernel,
        *arguments: object,
        grid: Extent | None = None,
        block: Extent | None = None,
        shared_bytes: int | None = None,
        iterations: int | None = None,
        setup: Step = None,
        cleanup: Step = None,
    ) -> Timing:
        """Runs a kernel once untimed, and then `iterations` times or until the median is stable.

        `setup` and `cleanup` are not timed. A function is called for each run, and a kernel or its
        name runs once around them all, unless its `Hook` says otherwise.
        """
        launch = Launch(self._state, kernel, arguments, grid, block, shared_bytes)
        return benchmark(self._state, kernel, launch, iterations, setup, cleanup)

    def capture(
        self, sequence: _sequence.Sequence | None = None
    ) -> AbstractContextManager[_sequence.Sequence]:
        """Appends a `with` block's launches, copies and fills to a sequence, and runs none."""
        return _sequence.capture(self._state, sequence or _sequence.Sequence(self._device))

    def replay(self, sequence: _sequence.Sequence) -> None:
        """Queues the work of a sequence. Waits for it only if it copies from NumPy's memory."""
        _sequence.replay(self._state, sequence)

    def call_packed(self, function: Kernel, *arguments: object) -> _packed.PackedResult:
        """Queues a host function with one of TVM's signatures."""
        result = _packed.call_packed(self._state, function, arguments)
        result._event = self.record()
        return result

    def context(
        self,
        pointer: object = None,
        *,
        activate: object = None,
        open: object = None,
        close: object = None,
        deactivate: object = None,
    ) -> AbstractContextManager[None]:
        """Gives a `with` block's packed calls and CPU kernels a pointer, and C hooks around them."""
        hooks = {"activate": activate, "open": open, "close": close, "deactivate": deactivate}
        return _packed.context(self._state, pointer, hooks)

    def range(self, name: str) -> AbstractContextManager[None]:
        """Names the work that a `with` block queues here, in a trace."""
        return _trace.named_range(self._state, name)

    def native_handles(self) -> _resources.NativeHandles:
        """Waits until the driver has all the queued work, and gives the driver's objects."""
        return _resources.native_handles_of(self.id)

    def copy(self, source: object, target: object) -> None:
        """Queues a copy between arrays or views of one shape and dtype: ours or another library's.

        The queue must be of the target's device, or of the source's if the target is on the host.
        Another library's host memory gives the values that it has now, unless work still writes it.
        """
        state = self._state
        buffers = buffer_of("the source", source, state), buffer_of("the target", target, state)
        _copy.enqueue_copy(state, *buffers)

    def fill(self, array: object, value: object) -> None:
        """Queues setting each element of an array or a view of this device."""
        target = buffer_of("the array", array, self._state)
        _fill.enqueue_fill(self._state, target, element_of(value, target.dtype))

    def record(self, event: Event | None = None) -> Event:
        """Moves `event`, or a new one, to the end of the queued work."""
        event = Event(self._device) if event is None else event
        event._record = (self._state, self._state.record(event._handle))
        return event

    def wait_for(self, event: Event) -> None:
        """Orders later work after the latest record of an event of any device."""
        self._state.follow(event._handle)

    def timer(self) -> Timer:
        """Times the work that a `with` block queues here."""
        return Timer(self)

    def callback(self, function: Callable[[], object]) -> None:
        """Queues a call on a thread of the runtime. Later work starts when it has returned."""
        if not callable(function):
            raise TypeError(f"the callback must be callable, not {type(function).__name__}")
        state, ticket = self._state, _native.next_ticket()
        state.submit(
            lambda: _callbacks.enqueue(state, self._device._state, ticket, function),
            arrays_kept_by(function),
        )


class Stream(Queue, ProcessLocal):
    """A queue that runs beside the device's others. A `with` block waits for it and closes it."""

    def __init__(self, device: Device, native_queue: int | None = None) -> None:
        if native_queue is not None:
            native_queue = in_range("native_queue", native_queue, most=_resources.MOST_BYTES)
        self._device = device
        self._state = _stream_state.create_stream(device.id, wrapped=native_queue)
        when_collected(self, self._state.close)

    def close(self) -> None:
        """Takes no more work, and does not wait. Otherwise that happens when it is collected."""
        self._state.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        try:
            if kind is None:
                self.synchronize()
        finally:
            self.close()

    def __repr__(self) -> str:
        return f"<Stream {self.id} of {self.device!r}>"


class Device(Queue):
    """Device number `index` of the platform "host", "cuda", "opencl", "hsa" or "levelzero"."""

    def __init__(self, platform: str = "host", index: int = 0) -> None:
        number = _platform_number(platform)
        index = in_range("the index", index)
        count = call("device_count", number)
        if count == 0:
            raise NoDeviceError(last_error())
        if index >= count:
            raise NoDeviceError(f"there is no {platform} device {index}, only 0 to {count - 1}")
        self._device = self
        self._state = _stream_state.default_stream(number | index << _abi.INDEX_SHIFT)

    @property
    def platform(self) -> str:
        return _PLATFORMS[_abi.platform_of(self.id)]

    @property
    def index(self) -> int:
        return self.id >> _abi.INDEX_SHIFT

    @property
    def name(self) -> str:
        name: bytes = call("device_name", self.id)
        return name.decode(errors="replace")

    @property
    def nodes(self) -> int:
        """Its multiprocessors or compute units; for the host, the threads of the pool."""
        return int(call("device_nodes", self.id))

    @property
    def threads(self) -> int:
        """How many work items all its nodes hold at once."""
        return int(call("device_threads", self.id))

    def supports(self, feature: str) -> bool:
        """Whether it has "unified", "fp64" or "ITS"."""
        return bool(call("device_check_feature_support", self.id, c_string("the feature", feature)))

    @property
    def limits(self) -> _resources.Limits:
        return _resources.limits_of(self.id)

    def pool_stats(self) -> _resources.PoolStats:
        return _resources.pool_stats_of(self.id)

    def set_pool_limit(self, nbytes: int) -> None:
        """Caps the released memory that is kept for later arrays. 0 keeps none."""
        call("set_pool_limit", self.id, in_range("nbytes", nbytes, most=_resources.MOST_BYTES))

    def trim_pool(self, keep_bytes: int = 0) -> None:
        """Gives released memory back to the driver."""
        call("trim_pool", self.id, in_range("keep_bytes", keep_bytes, most=_resources.MOST_BYTES))

    def stream(self, native_queue: int | None = None) -> Stream:
        """A new stream, or one on another library's queue, which must outlast its `close`."""
        return Stream(self, native_queue)

    def empty(self, shape: Extent, dtype: DTypeLike, *, memory: Memory = "device") -> Array:
        """Allocates an array. The host can see "pinned" and "unified" memory too."""
        sizes = sizes_of("the shape", shape, np.iinfo(np.intp).max)
        return Array(self, _buffer.allocate(self.id, sizes, dtype_of(dtype), memory))

    def zeros(self, shape: Extent, dtype: DTypeLike = float, *, memory: Memory = "device") -> Array:
        array = self.empty(shape, dtype, memory=memory)
        _blocking.fill(array._buffer, bytes(array.dtype.itemsize))
        return array

    def full(
        self,
        shape: Extent,
        value: object,
        dtype: DTypeLike | None = None,
        *,
        memory: Memory = "device",
    ) -> Array:
        """As `np.full`. It and `zeros` return when done."""
        source = source_of(value, None if dtype is None else dtype_of(dtype))
        array = self.empty(shape, source.dtype, memory=memory)
        _blocking.write(source, array._buffer)
        return array

    def empty_like(self, other: Any, *, memory: Memory = "device") -> Array:
        """With the shape and dtype of an `Array` or of NumPy's."""
        return self.empty(other.shape, other.dtype, memory=memory)

    def zeros_like(self, other: Any, *, memory: Memory = "device") -> Array:
        return self.zeros(other.shape, other.dtype, memory=memory)

    def array(
        self, data: object, dtype: DTypeLike | None = None, *, memory: Memory = "device"
    ) -> Array:
        """Copies any array, or anything else that `np.asarray` takes, and returns when done."""
        source = source_of(data, None if dtype is None else dtype_of(dtype))
        target = _buffer.allocate(self.id, source.shape, source.dtype, memory)
        _blocking.initialize(source, target)
        return Array(self, target)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __reduce__(self) -> tuple[type[Device], tuple[str, int]]:
        return Device, (self.platform, self.index)

    def __repr__(self) -> str:
        return f"Device({self.platform!r}, {self.index})"


def _platform_number(platform: str) -> int:
    for number, name in _PLATFORMS.items():
        if name == platform:
            return number
    raise InvalidArgumentError(f"platform is {platform!r}, not one of {[*_PLATFORMS.values()]}")


def devices(platform: str | None = None) -> list[Device]:
    """The devices that take work, of one platform or of all. Loads those platforms' drivers.

    Level Zero's are OpenCL's once more, and come only on request.
    """
    distinct = [name for name in _PLATFORMS.values() if name != "levelzero"]
    found = [
        Device(name, index)
        for name in (distinct if platform is None else [platform])
        for index in range(call("device_count", _platform_number(name)))
    ]
    return [device for device in found if device.supports("stream")]


def default_device() -> Device:
    """The first device of CUDA, HSA or OpenCL, which all run OpenCL C, or else the host."""
    found = (device for platform in ("cuda", "hsa", "opencl") for device in devices(platform))
    return next(found, None) or Device()


def from_dlpack(array: object) -> Array:
    """Shares another library's array on the CPU or CUDA, once its producer's work is done."""
    buffer = buffer_of("the array", array, None)
    device = buffer.region.device
    return Array(Device(_PLATFORMS[_abi.platform_of(device)], device >> _abi.INDEX_SHIFT), buffer)
