"""What the package knows of each stream. The native module has its `wait`."""

import ctypes
import math
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _abi, _callbacks, _keepalive, _native
from ._errors import CancelledError, Error, InvalidArgumentError
from ._library import ProcessLocal, call, dispose, when_collected

if TYPE_CHECKING:
    from ._region import Use

_open: dict[int, "StreamState"] = {}
_private: dict[tuple[int, str], "StreamState"] = {}


class _Captures(threading.local):
    """How many this thread has begun and not ended."""

    count = 0


captures = _Captures()


class _PendingFailure(NamedTuple):
    """A failure yet to be raised to the stream's owner. An exception would keep its frames."""

    ticket: int
    kind: type[Error]
    message: str
    cause: BaseException | None
    is_raised: bool


class StreamState(_keepalive.FenceQueue, ProcessLocal):
    """One stream. It outlives its closing for as long as arrays or fences refer to it."""

    def __init__(self, device: int, stream: int, is_private: bool = False) -> None:
        super().__init__(device, stream)
        #: The tickets of the work that a fork has left to the parent.
        self.cancelled: list[range] = []
        self._pending: _PendingFailure | None = None
        # The submitters that have not waited since a failure.
        self._unnotified: set[int] = set()
        #: Set by `close`, to the end of all its work.
        self._last_event: int | None = None
        self._last_ticket = 0
        if stream != device and not is_private:
            # Unlike a WeakSet, this can be copied in one step while other threads change it.
            others = default_stream(device).others
            others.add(weakref.ref(self, others.discard))

    def submit(
        self,
        enqueue: Callable[[], object],
        keepalives: _keepalive.Keepalives,
        load: int = 1,
        uses: Sequence["Use"] = (),
    ) -> None:
        """Queues work other than a launch, for which the native module does the same."""
        fence, may_be_queued = self.begin(keepalives, load), True
        try:
            enqueue()
        except Error:  # After Ctrl-C, which may come at any point, the work may be queued.
            may_be_queued = False
            raise
        finally:
            if may_be_queued and self.capture:
                self.capture(keepalives, uses, None)
            elif may_be_queued:
                for region, writes in uses:
                    region.note_use(self, writes)
            self.end(fence, may_be_queued)

    @contextmanager
    def capturing(
        self, keep: Callable[[_keepalive.Keepalives, Sequence["Use"], Any], object]
    ) -> Iterator[None]:
        """Meanwhile, what work would have the stream keep alive goes to `keep`.

        Its last argument is None, or a launch's kernel, arguments, grid, block and shared bytes.
        """
        if self.capture:
            raise InvalidArgumentError(f"stream {self.stream} is being captured already")
        self.capture = keep
        captures.count += 1
        try:
            yield
        finally:
            self.capture = None
            captures.count -= 1

    def record(self, event: int) -> int:
        """Returns the ticket to wait for the event with."""
        ticket = _native.next_ticket()
        self.submit(lambda: call("record_event", self.stream, event), [], _keepalive.RECORD_LOAD)
        return ticket

    def follow(self, event: int) -> None:
        self.submit(lambda: call("enqueue_wait", self.stream, event), [])

    def follow_stream(self, other: "StreamState") -> None:
        """Orders later work after all that the other has now."""
        event = call("create_event", other.device)
        try:
            other.record(event)
            self.follow(event)
        finally:
            dispose("destroy_event", other.device, event)

    def note_failure(self, ticket: int) -> None:
        """Ends a wait that raises a failure of the work."""
        self._pending = None
        self._unnotified |= self.submitters
        self._unnotified.discard(threading.get_ident())
        self.collect()

    def note_wait(self, ticket: int) -> None:
        """Ends any other wait, if the stream has fences or has ever failed."""
        self._unnotified.discard(threading.get_ident())
        self.collect()
        _callbacks.raise_failure(self.stream, ticket)

    def is_known_past(self, ticket: int) -> bool:
        """Whether a wait for the work with this ticket would have nothing to tell this thread."""
        return ticket < self.waited and threading.get_ident() not in self._unnotified

    def _defer(self, error: Error, is_raised: bool) -> None:
        self.has_failed = True
        self._pending = _PendingFailure(
            _native.next_ticket(), type(error), str(error), error.__cause__, is_raised
        )

    def _raise_pending(self, before_ticket: float) -> None:
        pending = self._pending
        if pending and pending.ticket < before_ticket:
            self._pending = None
            raise pending.kind(pending.message) from pending.cause

    def wait_for(self, event: int, ticket: int, timeout: float) -> None:
        """The owner's wait for an event that was recorded with this ticket."""
        self.wait_for_record(event, ticket, timeout)
        self._raise_pending(ticket)

    def end_synchronize(self, has_passed: bool) -> None:
        """Ends the owner's wait for all that is queued, if the stream has ever failed."""
        try:
            if has_passed:
                self._raise_pending(math.inf)
        finally:
            if self.lost_writes and not self._unnotified:
                self.forget_lost_writes()

    def wait_until_over(self) -> None:
        """What `wait` does once the stream is closed."""
        if self._last_event and not self.is_known_past(self._last_ticket - 1):
            self.wait_for_record(self._last_event, self._last_ticket)

    def is_over(self) -> bool:
        return self._last_event is not None and _keepalive.is_done(self.device, self._last_event)

    def drain(self) -> None:
        """Waits for `Device.synchronize`. A failure is also kept for the stream's own next wait."""
        try:
            if self._pending and not self._pending.is_raised:
                self.synchronize()
            elif not self.is_closed:
                self.wait()
        except Error as error:
            self._defer(error, is_raised=True)
            raise
        # A closed stream's failure stays with its device, which reports it once.
        while self.is_closed and not self.is_over():
            time.sleep(_keepalive.POLL_S)
        self.collect()

    def created_streams(self) -> list["StreamState"]:
        """For a default stream, the program's others on its device, open or closed."""
        states = [reference() for reference in self.others.copy()]
        return sorted((one for one in states if one), key=lambda it: it.stream)

    def synchronize_with_others(self) -> None:
        if _callbacks.served.device == self.device:
            raise InvalidArgumentError(
                "a callback cannot wait for its own device: that would deadlock"
            )
        # Arrays keep the state of many long-closed streams alive.
        drains = [
            state.drain
            for state in self.created_streams()
            if not state.is_closed or state.fences or state._pending
        ]
        wait_for_all([self.synchronize, *drains])

    def raise_from_callbacks(self) -> None:
        """For those of the device's streams that are gone."""
        _callbacks.raise_any_failure(self.device)

    def cancel_unfinished(self) -> None:
        """In a forked child, takes the cancellation now, to raise it only where it applies."""
        unknown = range(self.waited, _native.next_ticket())
        try:
            self.wait()
        except CancelledError as error:
            self.cancelled.append(unknown)
            self._defer(error, is_raised=False)
        except Error as error:
            self._defer(error, is_raised=False)

    def close(self) -> None:
        if _open.pop(self.stream, None) is None:
            return
        event, self._last_ticket = 0, _native.next_ticket()
        # A lost device, or the parent's after a fork, takes no records.
        with suppress(Error):
            event = call("create_event", self.device)
            when_collected(self, dispose, "destroy_event", self.device, event)
            call("record_event", self.stream, event)
            # The fence keeps this state known to `synchronize` until the work is over.
            self.place(_keepalive.Fence([]))
        self._last_event, self.is_closed = event, True
        dispose("destroy_stream", self.stream)


def all_states() -> list[StreamState]:
    """The states of the program's streams, open or closed."""
    defaults = [state for stream, state in sorted(_open.copy().items()) if stream == state.device]
    return [*defaults, *(state for default in defaults for state in default.created_streams())]


def default_stream(device: int) -> StreamState:
    return _open.get(device) or _open.setdefault(device, StreamState(device, device))


def create_stream(device: int, is_private: bool = False, wrapped: int | None = None) -> StreamState:
    stream = ctypes.c_int32()
    if wrapped is None:
        call("create_stream", device, stream)
    else:
        call("wrap_stream", device, wrapped, stream)
    _open[stream.value] = StreamState(device, stream.value, is_private)
    return _open[stream.value]


def private_stream(device: int, purpose: str) -> StreamState:
    """A stream of the package's own, which none of the program's work holds up."""
    key = (device, purpose)
    return _private.get(key) or _private.setdefault(key, create_stream(device, is_private=True))


def wait_for_all(waits: Iterable[Callable[[], object]]) -> None:
    """Goes on after a failure, and raises the first in the end."""
    failures = []
    for wait in waits:
        try:
            wait()
        except Error as error:
            failures.append(error)
    if failures:
        try:
            raise failures[0]
        finally:
            failures.clear()  # The traceback refers to this frame.


def _cancel_in_child() -> None:
    for state in all_states():
        # Other devices refuse all of a child's calls, and a stream that was never used has no work.
        if state.device == _abi.HOST and state.submitters:
            state.cancel_unfinished()


os.register_at_fork(after_in_child=_cancel_in_child)
