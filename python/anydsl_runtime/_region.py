"""Regions of memory: which streams use each, and whether a write to it has failed."""

import weakref
from collections.abc import Iterable

from . import _abi, _callbacks, _keepalive, _native, _stream_state
from ._errors import CancelledError
from ._library import ProcessLocal

#: Host-visible regions of the runtime's that other libraries' arrays may lie in.
_exposed: set["weakref.ref[Region]"] = set()


class Region(_native.Region, ProcessLocal):
    """Some memory, with the streams that have used it."""

    def __init__(
        self,
        device: int,
        memory: str,
        keepalives: _keepalive.Keepalives,
        allocation: range = range(0),
    ) -> None:
        """`keepalives` is empty for an allocation, which is safe to release while in use."""
        super().__init__(device, keepalives, {})
        self.memory = memory
        #: Whether it is another library's, which may use it unseen.
        self.is_borrowed = bool(keepalives)
        self.allocation = allocation
        self.is_host_visible = device == _abi.HOST or memory != "device"
        #: Whether it was exported to CUDA's NULL stream, and whether to any other.
        self.is_on_null_stream = self.is_on_other_streams = False

    def copier(self) -> _stream_state.StreamState:
        """The stream for its blocking reads and writes, which no other work holds up."""
        if self.is_host_visible:
            return host_copier()
        return _stream_state.private_stream(self.device, "copies")

    def expose(self) -> None:
        if self.is_host_visible and self.allocation:
            _exposed.add(weakref.ref(self, _exposed.discard))

    def forget_past_uses(self) -> None:
        for state, ticket in self.earlier_uses.copy().items():
            is_past = state is self.user or ticket < state.waited or state.is_over()
            if is_past and self.earlier_uses.get(state) == ticket:
                self.earlier_uses.pop(state, None)

    def _check_forks(self) -> None:
        for tickets in self.writer.cancelled if self.writer else ():
            if self.write_ticket in tickets:
                raise CancelledError(
                    "the work that writes this array was queued before fork, and runs in the "
                    "parent only"
                )

    def check_input(self, is_certain: bool) -> None:
        """Raises a known failure of the work that wrote it last, for work that may read it.

        A launch that may also write it is how a program tries again, and is let through.
        """
        if not self.writer or not self.writer.has_failed:
            return
        self._check_forks()
        if is_certain and self.write_ticket < self.writer.waited:
            _native.check_buffer(self.allocation.start)

    def users(self) -> list[_stream_state.StreamState]:
        """The streams that may still use it. To a callback, its own stream is past that."""
        if self.is_on_null_stream:  # Its consumer may have queued work on it at any time.
            self.note_use(_stream_state.default_stream(self.device), writes=False)
        # In this order, a use that another thread makes an earlier one meanwhile is still seen.
        user, ticket, own = self.user, self.use_ticket, _callbacks.served.stream
        uses = self.earlier_uses.copy()
        if user:
            uses[user] = max(ticket, uses.get(user, 0))
        return [one for one, at in uses.items() if not one.is_known_past(at) and one.stream != own]

    def wait_for_uses(self) -> None:
        if users := self.users():
            _stream_state.wait_for_all(state.wait for state in users)
        if self.earlier_uses:
            self.forget_past_uses()

    def check(self) -> None:
        """Raises a failure to write it. Does not wait."""
        if self.writer and self.writer.cancelled:
            self._check_forks()
        _native.check_buffer(self.allocation.start)

    def wait(self) -> None:
        self.wait_for_uses()
        self.check()


#: A region that work uses, and whether that may write it.
Use = tuple[Region, bool]


def host_copier() -> _stream_state.StreamState:
    return _stream_state.private_stream(_abi.HOST, "copies")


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
