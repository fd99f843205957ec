"""Regions of memory: which streams use each, and whether a write to it has failed."""

import weakref
from collections.abc import Iterable

from . import _abi, _callbacks, _keepalive, _stream_state
from ._errors import CancelledError
from ._library import ProcessLocal, call

#: Host-visible regions of the runtime's that other libraries' arrays may lie in.
_exposed: set["weakref.ref[Region]"] = set()


class Region(ProcessLocal):
    """Some memory, with the streams that have used it."""

    def __init__(
        self,
        device: int,
        memory: str,
        keepalives: _keepalive.Keepalives,
        allocation: range = range(0),
    ) -> None:
        self.device, self.memory = device, memory
        #: Empty for the runtime's own memory, which is safe to release while in use.
        self.keepalives = keepalives
        #: Empty for any other memory.
        self.allocation = allocation
        self.is_host_visible = device == _abi.HOST or memory != "device"
        #: Whether it was exported to CUDA's NULL stream, and whether to any other.
        self.is_on_null_stream = self.is_on_other_streams = False
        self._last_uses: dict[_stream_state.StreamState, int] = {}
        self._last_write: tuple[_stream_state.StreamState, int] | None = None

    def expose(self) -> None:
        if self.is_host_visible and self.allocation:
            _exposed.add(weakref.ref(self, _exposed.discard))

    def note_use(self, state: _stream_state.StreamState, writes: bool) -> None:
        if state not in self._last_uses:
            for other, ticket in self._last_uses.copy().items():
                if ticket < other.waited or other.is_over():
                    self._last_uses.pop(other, None)
        ticket = self._last_uses[state] = next(_stream_state.tickets)
        if writes:
            self._last_write = state, ticket

    def _check_forks(self) -> None:
        if self._last_write:
            state, ticket = self._last_write
            if any(ticket in tickets for tickets in state.cancelled):
                raise CancelledError(
                    "the work that writes this array was queued before fork, and runs in the "
                    "parent only"
                )

    def check_input(self, is_certain: bool) -> None:
        """Raises a known failure of the work that wrote it last, for work that may read it.

        A launch that may also write it is how a program tries again, and is let through.
        """
        if not self._last_write or not self._last_write[0].has_failed:
            return
        self._check_forks()
        state, ticket = self._last_write
        if is_certain and ticket < state.waited:
            call("get_buffer_status", self.allocation.start)

    def wait(self) -> None:
        """Waits for the streams that may still use it, and raises a failure to write it.

        To a callback, its own stream is past that.
        """
        own = _callbacks.served.stream
        if self.is_on_null_stream:  # Its consumer may have queued work on it at any time.
            self.note_use(_stream_state.default_stream(self.device), writes=False)
        _stream_state.wait_for_all(
            state.wait
            for state, ticket in self._last_uses.copy().items()
            if not state.is_known_past(ticket) and state.stream != own
        )
        self._check_forks()
        call("get_buffer_status", self.allocation.start)


def exposed_at(address: int) -> Region | None:
    """The runtime's region that holds another library's array, as after a DLPack export."""
    for reference in _exposed.copy():
        region = reference()
        if region and address in region.allocation:
            return region
    return None


def _streams_to_wait_for(
    streams: Iterable[_keepalive.FenceQueue],
) -> set[_stream_state.StreamState]:
    own = _callbacks.served.stream
    return {
        one for one in streams if isinstance(one, _stream_state.StreamState) and one.stream != own
    }


def report_lost_writes(addresses: range) -> None:
    """Raises a failure to write borrowed memory, unless this thread has been told of it."""
    writers = _streams_to_wait_for(_keepalive.failed_writers_of(addresses))
    _stream_state.wait_for_all(writer.synchronize for writer in writers)


def wait_for_writers(addresses: range, whole: range) -> None:
    """As `Region.wait`, for host memory that is known by its addresses only."""
    region = exposed_at(addresses.start)
    if region:
        region.wait()
    writers = _streams_to_wait_for(fences for fences, _ in _keepalive.writers_of(addresses, whole))
    _stream_state.wait_for_all(writer.wait for writer in writers)
    report_lost_writes(addresses)
