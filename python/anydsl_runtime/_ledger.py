"""What the package knows of each stream, and waits that Ctrl-C can interrupt."""

import ctypes
import itertools
import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from . import _callbacks, _holds
from ._errors import Error, InvalidArgumentError, InvalidHandleError, WaitTimeoutError
from ._library import ProcessLocal, call, dispose, when_collected

# Python handles signals between two slices of a wait.
_SLICE_S = 0.05
_NS_PER_S = 10**9

#: Rising numbers. Work that takes one after it is queued precedes a record that takes a later one.
tickets = itertools.count(1)

_open: dict[int, "Ledger"] = {}
_private: dict[tuple[int, str], "Ledger"] = {}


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


class Ledger(_holds.Holds, ProcessLocal):
    """One stream. It outlives its closing for as long as arrays or fences refer to it."""

    def __init__(self, device: int, stream: int) -> None:
        super().__init__(device, stream)
        #: A wait has covered, and reported on, all work with an earlier ticket.
        self.waited = 0
        #: Set by `close`, to the end of all its work.
        self._last_event: int | None = None
        self._last_ticket = 0

    def submit(self, enqueue: Callable[[], object], loans: _holds.Loans, load: int = 1) -> None:
        if self._last_event is not None:
            raise InvalidHandleError(f"stream {self.stream} is closed")
        # As in the runtime: what a callback would wait for may be waiting for it.
        if _callbacks.served.stream is None:
            self.make_room(loans)
        fence = self.begin(loans, load)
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
                _holds.abandon(fence)
            raise
        except BaseException:
            self.place(fence)  # Ctrl-C came at some point, so the work may be queued.
            raise

    def record(self, event: int) -> int:
        """Returns the ticket to wait for the event with."""
        ticket = next(tickets)
        self.submit(lambda: call("record_event", self.stream, event), [], _holds.RECORD_LOAD)
        return ticket

    def wait_for(self, event: int, ticket: int, timeout: float = math.inf) -> None:
        try:
            wait_for_event(event, timeout)
        except (WaitTimeoutError, InvalidHandleError, InvalidArgumentError):
            raise  # These are about the wait, and the work may go on.
        except Error:
            self._pass(ticket)
            raise
        self._pass(ticket)
        _callbacks.raise_failure(self.stream, ticket)

    def _pass(self, ticket: int) -> None:
        self.waited = max(self.waited, ticket)
        self.collect()

    def wait(self) -> None:
        """Waits for all that is queued, and raises its failure."""
        if self._last_event is None:
            event = call("create_event", self.device)
            try:
                ticket = next(tickets)
                # Another thread may close the stream meanwhile.
                with suppress(InvalidHandleError):
                    call("record_event", self.stream, event)
                    self.wait_for(event, ticket)
                    return
            finally:
                dispose("destroy_event", self.device, event)
        if self._last_event and self.waited < self._last_ticket:
            self.wait_for(self._last_event, self._last_ticket)

    def is_over(self) -> bool:
        return self._last_event is not None and _holds.is_done(self.device, self._last_event)

    def drain(self) -> None:
        """As `wait`, but a closed stream's failure stays with its device, which reports it once."""
        if self._last_event is None:
            self.wait()
            return
        while not self.is_over():
            time.sleep(_holds.POLL_S)
        self.collect()

    def close(self) -> None:
        if _open.pop(self.stream, None) is None:
            return
        event, self._last_ticket = 0, next(tickets)
        # A lost device, or the parent's after a fork, takes no records.
        with suppress(Error):
            event = call("create_event", self.device)
            when_collected(self, dispose, "destroy_event", self.device, event)
            call("record_event", self.stream, event)
            # The fence keeps this ledger known to `synchronize` until the work is over.
            self.place(_holds.Fence([]))
        self._last_event = event
        dispose("destroy_stream", self.stream)


def default_stream(device: int) -> Ledger:
    return _open.get(device) or _open.setdefault(device, Ledger(device, device))


def create_stream(device: int) -> Ledger:
    stream = ctypes.c_int32()
    call("create_stream", device, stream)
    _open[stream.value] = Ledger(device, stream.value)
    return _open[stream.value]


def private_stream(device: int, purpose: str) -> Ledger:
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
    known = {*_open.copy().values(), *_holds.busy()} - {*_private.copy().values()}
    ledgers = [one for one in known if isinstance(one, Ledger) and one.device == device]
    ledgers.sort(key=lambda ledger: ledger.stream)
    wait_for_all([*(ledger.drain for ledger in ledgers), wait_for_the_rest])
