"""Points in streams, and the time between them."""

from __future__ import annotations

import ctypes
import math
from typing import TYPE_CHECKING

from . import _abi, _native
from ._errors import InvalidArgumentError
from ._library import ProcessLocal, call, dispose, when_collected
from ._stream_state import StreamState

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._device import Device, Queue


class Event(ProcessLocal):
    """A point in one of a device's streams, set by `Queue.record`. A `with` block closes it."""

    def __init__(self, device: Device) -> None:
        self._device = device.id
        self._handle: int = call("create_event", self._device)
        self._record: tuple[StreamState, int] | None = None
        when_collected(self, dispose, "destroy_event", self._device, self._handle)

    def is_done(self) -> bool:
        """Whether the work before the latest record is over, be it by failing. Never waits."""
        return bool(call("check_event", self._device, self._handle))

    def wait(self, timeout: float | None = None) -> None:
        """Raises a failure of the work before it, or `WaitTimeoutError` after `timeout` seconds."""
        seconds = math.inf if timeout is None else timeout
        if math.isnan(seconds) or seconds < 0:
            raise InvalidArgumentError(f"the timeout is {timeout}, but must be 0 or more")
        if self._record:
            state, ticket = self._record
            state.wait_for(self._handle, ticket, seconds)
        else:
            _native.wait_for_event(self._handle, seconds)

    def ns_since(self, start: Event) -> int:
        """Waits for both events, which may be of any devices, and gives the time between them."""
        if not (start._record and self._record):
            raise InvalidArgumentError("an event that was never recorded has no time")
        self.wait()
        start.wait()
        elapsed: int = call("query_ns_event", start._device, start._handle, self._handle)
        if elapsed == _abi.NO_TIME:
            raise InvalidArgumentError("the start event came after this one")
        return elapsed

    @property
    def time_ns(self) -> int:
        """Waits, and gives when the device reached it, on the clock of `time.monotonic_ns`."""
        if not self._record:
            raise InvalidArgumentError("an event that was never recorded has no time")
        self.wait()
        call("get_event_time", self._handle, time := ctypes.c_uint64(), None)
        return time.value

    def close(self) -> None:
        """Frees the event now, also one in flight. Otherwise that happens when it is collected."""
        dispose("destroy_event", self._device, self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Timer:
    """Records the events `start` and `end` around a `with` block. Made by `Queue.timer`."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self.start, self.end = Event(queue.device), Event(queue.device)

    @property
    def elapsed_ns(self) -> int:
        """Waits for the block's work, and gives its time on the device's clock."""
        return self.end.ns_since(self.start)

    def __enter__(self) -> Self:
        self._queue.record(self.start)
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is None:
            self._queue.record(self.end)
