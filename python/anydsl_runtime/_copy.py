"""Copies between buffers, and what each has to wait for."""

import time
from contextlib import suppress
from dataclasses import replace

from . import _abi, _block, _callbacks, _holds, _ledger
from ._block import Block
from ._buffer import Buffer, from_numpy
from ._errors import InvalidArgumentError, InvalidHandleError
from ._ledger import Ledger
from ._library import call, when_collected

#: Copying more of the program's own memory waits while the snapshots of it add up to this much.
MAX_SNAPSHOT_BYTES = 2**28
# Smaller ones are many, and have their stream's bound.
_LEAST_COUNTED_BYTES = 2**18
_snapshot_sizes: dict[int, int] = {}


def copy_now(source: Buffer, target: Buffer) -> None:
    """Waits for the work on `source`, and no other, and copies it to a new buffer like it."""
    source.block.wait()
    if source.block.loans:
        _block.wait_for_writers(source.addresses, source.whole)
    ends: list[int] = []
    for buffer in (source, target):
        device = _abi.HOST if buffer.block.is_host_visible else buffer.block.device
        ends += (_ledger.private_stream(device, "copies").stream, buffer.address, 0)
    call("copy", *ends, source.nbytes)


def _id_for(ledger: Ledger, block: Block) -> int:
    """The runtime starts a copy after the work on both of its ids."""
    if block.device == ledger.device or (block.is_host_visible and ledger.device == _abi.HOST):
        return ledger.stream
    return _abi.HOST if block.is_host_visible else block.device


def _is_foreign_host_memory(buffer: Buffer) -> bool:
    return buffer.block.device == _abi.HOST and bool(buffer.block.loans)


def _in_own_block(buffer: Buffer) -> Buffer:
    block = _block.exposed_at(buffer.address) if _is_foreign_host_memory(buffer) else None
    return replace(buffer, block=block) if block else buffer


def _follow_writers(ledger: Ledger, source: Buffer) -> bool:
    """Orders the stream after the work that still writes borrowed memory. False if none does."""
    if not source.block.loans:
        return False
    writers = _holds.writers_of(source.addresses, source.whole)
    _block.report_lost_writes(source.addresses)
    for holds, fence in writers:
        # The event is gone once that work is over.
        with suppress(InvalidHandleError):
            if holds is not ledger:
                ledger.follow(fence.event)
    return bool(writers)


def _snapshot_of(source: Buffer) -> Buffer:
    is_counted = source.nbytes >= _LEAST_COUNTED_BYTES
    while is_counted and _callbacks.served.stream is None:
        if sum(_snapshot_sizes.copy().values()) + source.nbytes <= MAX_SNAPSHOT_BYTES:
            break
        time.sleep(_holds.POLL_S)
        _holds.collect_all()
    snapshot = source.as_numpy().copy()
    if is_counted:
        _snapshot_sizes[id(snapshot)] = source.nbytes
        when_collected(snapshot, _snapshot_sizes.pop, id(snapshot))
    return from_numpy("the source", snapshot)


def _wait_until_read(source: Buffer, ledger: Ledger) -> None:
    while ledger.holds_any(source.block.loans):
        time.sleep(_holds.POLL_S)
        ledger.collect()


def enqueue_copy(ledger: Ledger, source: Buffer, target: Buffer) -> None:
    if (source.shape, source.dtype) != (target.shape, target.dtype):
        raise InvalidArgumentError(
            f"cannot copy {source.dtype} of shape {source.shape} "
            f"to {target.dtype} of shape {target.shape}"
        )
    if target.is_readonly:
        raise InvalidArgumentError("the target of the copy is read-only")
    from_id, to_id = _id_for(ledger, source.block), _id_for(ledger, target.block)
    if (to_id or from_id) != ledger.stream:
        raise InvalidArgumentError(
            "queue a copy on the target's device, or on the source's if the target is on the host"
        )

    source, target = _in_own_block(source), _in_own_block(target)
    source.block.check_input(is_certain=True)
    for block in (source.block, target.block):
        # Pinned memory goes under the host's id, but its own device's work comes first too.
        if block.is_host_visible and block.device not in (_abi.HOST, ledger.device):
            ledger.follow_stream(_ledger.default_stream(block.device))
    # The program is free to fill its own memory again as soon as the call returns.
    may_change = not _follow_writers(ledger, source) and _is_foreign_host_memory(source)
    fits = source.nbytes <= MAX_SNAPSHOT_BYTES or _callbacks.served.stream is not None
    if may_change and fits:
        source = _snapshot_of(source)

    arguments = (from_id, source.address, 0, to_id, target.address, 0, source.nbytes)
    loans = source.loans(writes=False) + target.loans(writes=True)
    ledger.submit(lambda: call("copy_async", *arguments), loans)
    source.block.note_use(ledger, writes=False)
    target.block.note_use(ledger, writes=True)
    if may_change and not fits:
        _wait_until_read(source, ledger)
