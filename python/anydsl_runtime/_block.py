"""What the package knows of some memory: who uses it, and whether its contents are whole."""

import weakref
from collections.abc import Iterable

from . import _abi, _callbacks, _holds, _ledger
from ._errors import CancelledError
from ._library import ProcessLocal, call

#: Host-visible blocks of the runtime's that other libraries' arrays may lie in.
_exposed: set["weakref.ref[Block]"] = set()


class Block(ProcessLocal):
    """Some memory, with the streams that have used it."""

    def __init__(
        self, device: int, memory: str, loans: _holds.Loans, allocation: range = range(0)
    ) -> None:
        self.device, self.memory = device, memory
        #: Empty for the runtime's own memory, which is safe to release while in use.
        self.loans = loans
        #: Empty for any other memory.
        self.allocation = allocation
        self.is_host_visible = device == _abi.HOST or memory != "device"
        #: Whether it was exported to CUDA's NULL stream, and whether to any other.
        self.is_on_null_stream = self.is_on_other_streams = False
        self._last_uses: dict[_ledger.Ledger, int] = {}
        self._last_write: tuple[_ledger.Ledger, int] | None = None

    def expose(self) -> None:
        if self.is_host_visible and self.allocation:
            _exposed.add(weakref.ref(self, _exposed.discard))

    def note_use(self, ledger: _ledger.Ledger, writes: bool) -> None:
        if ledger not in self._last_uses:
            for other, ticket in self._last_uses.copy().items():
                if ticket < other.waited or other.is_over():
                    self._last_uses.pop(other, None)
        ticket = self._last_uses[ledger] = next(_ledger.tickets)
        if writes:
            self._last_write = ledger, ticket

    def _check_forks(self) -> None:
        if self._last_write:
            ledger, ticket = self._last_write
            if any(ticket in tickets for tickets in ledger.cancelled):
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
        ledger, ticket = self._last_write
        if is_certain and ticket < ledger.waited:
            call("get_buffer_status", self.allocation.start)

    def wait(self) -> None:
        """Waits for the streams that may still use it, and raises a failure to write it.

        To a callback, its own stream is past that.
        """
        own = _callbacks.served.stream
        if self.is_on_null_stream:  # Its consumer may have queued work on it at any time.
            self.note_use(_ledger.default_stream(self.device), writes=False)
        _ledger.wait_for_all(
            ledger.wait
            for ledger, ticket in self._last_uses.copy().items()
            if not ledger.is_known_past(ticket) and ledger.stream != own
        )
        self._check_forks()
        call("get_buffer_status", self.allocation.start)


def exposed_at(address: int) -> Block | None:
    """The runtime's block that holds another library's array, as after a DLPack export."""
    for reference in _exposed.copy():
        block = reference()
        if block and address in block.allocation:
            return block
    return None


def _ledgers_to_wait_for(streams: Iterable[_holds.Holds]) -> set[_ledger.Ledger]:
    own = _callbacks.served.stream
    return {one for one in streams if isinstance(one, _ledger.Ledger) and one.stream != own}


def report_lost_writes(addresses: range) -> None:
    """Raises a failure to write borrowed memory, unless this thread has been told of it."""
    losers = _ledgers_to_wait_for(_holds.losers_of(addresses))
    _ledger.wait_for_all(loser.synchronize for loser in losers)


def wait_for_writers(addresses: range, whole: range) -> None:
    """As `Block.wait`, for host memory that is known by its addresses only."""
    block = exposed_at(addresses.start)
    if block:
        block.wait()
    writers = _ledgers_to_wait_for(holds for holds, _ in _holds.writers_of(addresses, whole))
    _ledger.wait_for_all(writer.wait for writer in writers)
    report_lost_writes(addresses)
