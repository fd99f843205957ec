"""What the package knows of each stream, and waits that Ctrl-C can interrupt."""

import ctypes
import itertools
import math
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from . import _abi, _callbacks, _keepalive
from ._errors import (
    CancelledError,
    Error,
    InvalidArgumentError,
    InvalidHandleError,
    WaitTimeoutError,
)
from ._library import ProcessLocal, call, dispose, when_collected

# Python handles signals between two slices of a wait.
_SLICE_S = 0.05
_NS_PER_S = 10**9

#: Rising numbers. Work that takes one after it is queued precedes a record that takes a later one.
tickets = itertools.count(1)

_open: dict[int, "StreamState"] = {}
_private: dict[tuple[int, str], "StreamState"] = {}
# Unlike a WeakSet, this can be copied in one step while other threads change it.
_all: set["weakref.ref[StreamState]"] = set()


def wait_for_event(event: int, timeout: float = math.inf) -> None:
    deadline = time.monotonic() + timeout
    while True:
        left = max(deadline - time.monotonic(), 0)
        try:
            call("wait_event", event, int(min(left, _SLICE_S) * _NS_PER_S))
            return
        except WaitTimeoutError:
            if left <= _SLICE_S:
                raise


class _PendingFailure(NamedTuple):
    """A failure yet to be raised to the stream's owner. An exception would keep its frames."""

    ticket: int
    kind: type[Error]
    message: str
    cause: BaseException | None
    is_raised: bool


class StreamState(_keepalive.FenceQueue, ProcessLocal):
    """One stream. It outlives its closing for as long as arrays or fences refer to it."""

    def __init__(self, device: int, stream: int) -> None:
        super().__init__(device, stream)
        #: A wait has covered, and reported on, all work with an earlier ticket.
        self.waited = 0
        #: The tickets of the work that a fork has left to the parent.
        self.cancelled: list[range] = []
        self.has_failed = False
        self._pending: _PendingFailure | None = None
        # The threads that have queued work, and those of them that have not waited since a failure.
        self._submitters: set[int] = set()
        self._unnotified: set[int] = set()
        #: Set by `close`, to the end of all its work.
        self._last_event: int | None = None
        self._last_ticket = 0
        _all.add(weakref.ref(self, _all.discard))

    def submit(
        self, enqueue: Callable[[], object], keepalives: _keepalive.Keepalives, load: int = 1
    ) -> None:
        if self.is_closed:
            raise InvalidHandleError(f"stream {self.stream} is closed")
        self._submitters.add(threading.get_ident())
        # As in the runtime: what a callback would wait for may be waiting for it.
        if _callbacks.served.stream is None:
            self.make_room(keepalives)
        fence = self.begin(keepalives, load)
        if fence is None:
            enqueue()
            return
        is_queued = False
        try:
            enqueue()
            is_queued = True
            self.place(fence)
        except Error:
            if not is_queued:
                _keepalive.abandon(fence)
            raise
        except BaseException:
            self.place(fence)  # Ctrl-C came at some point, so the work may be queued.
            raise

    def record(self, event: int) -> int:
        """Returns the ticket to wait for the event with."""
        ticket = next(tickets)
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

    def _wait_for(self, event: int, ticket: int, timeout: float = math.inf) -> None:
        try:
            wait_for_event(event, timeout)
        except (WaitTimeoutError, InvalidHandleError, InvalidArgumentError):
            raise  # These are about the wait, and the work may go on.
        except Error:
            self.has_failed, self._pending = True, None
            self._unnotified |= self._submitters
            self._note_waited(ticket)
            raise
        self._note_waited(ticket)
        _callbacks.raise_failure(self.stream, ticket)

    def _note_waited(self, ticket: int) -> None:
        self._unnotified.discard(threading.get_ident())
        self.waited = max(self.waited, ticket)
        self.collect()

    def is_known_past(self, ticket: int) -> bool:
        """Whether a wait for the work with this ticket would have nothing to tell this thread."""
        return ticket < self.waited and threading.get_ident() not in self._unnotified

    def _defer(self, error: Error, is_raised: bool) -> None:
        self._pending = _PendingFailure(
            next(tickets), type(error), str(error), error.__cause__, is_raised
        )

    def _raise_pending(self, before_ticket: float) -> None:
        pending = self._pending
        if pending and pending.ticket < before_ticket:
            self._pending = None
            raise pending.kind(pending.message) from pending.cause

    def wait_for(self, event: int, ticket: int, timeout: float) -> None:
        """The owner's wait for an event that was recorded with this ticket."""
        self._wait_for(event, ticket, timeout)
        self._raise_pending(ticket)

    def synchronize(self) -> None:
        """The owner's wait for all that is queued."""
        try:
            self.wait()
            self._raise_pending(math.inf)
        finally:
            if self.lost_writes and not self._unnotified:
                self.forget_lost_writes()

    def wait(self) -> None:
        """Waits for all that is queued, and raises its failure."""
        if self._last_event is None:
            event = call("create_event", self.device)
            try:
                ticket = next(tickets)
                # Another thread may close the stream meanwhile.
                with suppress(InvalidHandleError):
                    call("record_event", self.stream, event)
                    self._wait_for(event, ticket)
                    return
            finally:
                dispose("destroy_event", self.device, event)
        if self._last_event and not self.is_known_past(self._last_ticket - 1):
            self._wait_for(self._last_event, self._last_ticket)

    def is_over(self) -> bool:
        return self._last_event is not None and _keepalive.is_done(self.device, self._last_event)

    def drain(self) -> None:
        """Waits for `Device.synchronize`. A failure is also kept for the stream's own next wait."""
        if self.stream == self.device:
            self.synchronize()
            return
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

    def cancel_unfinished(self) -> None:
        """In a forked child, takes the cancellation now, to raise it only where it applies."""
        unknown = range(self.waited, next(tickets))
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
        event, self._last_ticket = 0, next(tickets)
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
    private = {*_private.copy().values()}
    states = [reference() for reference in _all.copy()]
    return sorted((one for one in states if one and one not in private), key=lambda it: it.stream)


def default_stream(device: int) -> StreamState:
    return _open.get(device) or _open.setdefault(device, StreamState(device, device))


def create_stream(device: int) -> StreamState:
    stream = ctypes.c_int32()
    call("create_stream", device, stream)
    _open[stream.value] = StreamState(device, stream.value)
    return _open[stream.value]


def private_stream(device: int, purpose: str) -> StreamState:
    """A stream of the package's own, which none of the program's work holds up."""
    key = (device, purpose)
    return _private.get(key) or _private.setdefault(key, create_stream(device))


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


def synchronize(device: int) -> None:
    def wait_for_the_rest() -> None:
        """The streams of other code in the process, and failures of those that are gone."""
        call("synchronize", device)
        for stream in _callbacks.failed_streams(device):
            _callbacks.raise_failure(stream, math.inf)

    if _callbacks.served.device == device:
        raise InvalidArgumentError("a callback cannot wait for its own device: that would deadlock")
    # Arrays keep the state of many long-closed streams alive.
    busy = {*_keepalive.busy()}
    drains = [
        state.drain
        for state in all_states()
        if state.device == device and (not state.is_closed or state in busy or state._pending)
    ]
    wait_for_all([*drains, wait_for_the_rest])


def _cancel_in_child() -> None:
    for state in all_states():
        # Other devices refuse all of a child's calls, and a stream that was never used has no work.
        if state.device == _abi.HOST and state._submitters:
            state.cancel_unfinished()


os.register_at_fork(after_in_child=_cancel_in_child)
