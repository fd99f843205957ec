"""Copies between buffers, and what each has to wait for."""

import time
from contextlib import suppress
from dataclasses import replace

from . import _abi, _callbacks, _keepalive, _region, _stream_state
from ._buffer import Buffer, from_numpy
from ._errors import InvalidArgumentError, InvalidHandleError
from ._library import call, when_collected
from ._region import Region
from ._stream_state import StreamState

#: Copying more of the program's own memory waits while the snapshots of it add up to this much.
MAX_SNAPSHOT_BYTES = 2**28
# Smaller ones are many, and have their stream's bound.
_LEAST_COUNTED_BYTES = 2**18
_snapshot_sizes: dict[int, int] = {}


def copy_now(source: Buffer, target: Buffer) -> None:
    """Waits for the work on `source`, and no other, and copies it to a new buffer like it."""
    source.region.wait()
    if source.region.keepalives:
        _region.wait_for_writers(source.addresses, source.whole)
    ends: list[int] = []
    for buffer in (source, target):
        device = _abi.HOST if buffer.region.is_host_visible else buffer.region.device
        ends += (_stream_state.private_stream(device, "copies").stream, buffer.address, 0)
    call("copy", *ends, source.nbytes)


def _id_for(state: StreamState, region: Region) -> int:
    """The runtime starts a copy after the work on both of its ids."""
    if region.device == state.device or (region.is_host_visible and state.device == _abi.HOST):
        return state.stream
    return _abi.HOST if region.is_host_visible else region.device


def _is_foreign_host_memory(buffer: Buffer) -> bool:
    return buffer.region.device == _abi.HOST and bool(buffer.region.keepalives)


def _in_own_region(buffer: Buffer) -> Buffer:
    region = _region.exposed_at(buffer.address) if _is_foreign_host_memory(buffer) else None
    return replace(buffer, region=region) if region else buffer


def _follow_writers(state: StreamState, source: Buffer) -> bool:
    """Orders the stream after the work that still writes borrowed memory. False if none does."""
    if not source.region.keepalives:
        return False
    writers = _keepalive.writers_of(source.addresses, source.whole)
    _region.report_lost_writes(source.addresses)
    for fences, fence in writers:
        # The event is gone once that work is over.
        with suppress(InvalidHandleError):
            if fences is not state:
                state.follow(fence.event)
    return bool(writers)


def _snapshot_of(source: Buffer) -> Buffer:
    is_counted = source.nbytes >= _LEAST_COUNTED_BYTES
    while is_counted and _callbacks.served.stream is None:
        if sum(_snapshot_sizes.copy().values()) + source.nbytes <= MAX_SNAPSHOT_BYTES:
            break
        time.sleep(_keepalive.POLL_S)
        _keepalive.collect_all()
    snapshot = source.as_numpy().copy()
    if is_counted:
        _snapshot_sizes[id(snapshot)] = source.nbytes
        when_collected(snapshot, _snapshot_sizes.pop, id(snapshot))
    return from_numpy("the source", snapshot)


def _wait_until_read(source: Buffer, state: StreamState) -> None:
    while state.keeps_any(source.region.keepalives):
        time.sleep(_keepalive.POLL_S)
        state.collect()


def enqueue_copy(state: StreamState, source: Buffer, target: Buffer) -> None:
    if (source.shape, source.dtype) != (target.shape, target.dtype):
        raise InvalidArgumentError(
            f"cannot copy {source.dtype} of shape {source.shape} "
            f"to {target.dtype} of shape {target.shape}"
        )
    if target.is_readonly:
        raise InvalidArgumentError("the target of the copy is read-only")
    from_id, to_id = _id_for(state, source.region), _id_for(state, target.region)
    if (to_id or from_id) != state.stream:
        raise InvalidArgumentError(
            "queue a copy on the target's device, or on the source's if the target is on the host"
        )

    source, target = _in_own_region(source), _in_own_region(target)
    source.region.check_input(is_certain=True)
    for region in (source.region, target.region):
        # Pinned memory goes under the host's id, but its own device's work comes first too.
        if region.is_host_visible and region.device not in (_abi.HOST, state.device):
            state.follow_stream(_stream_state.default_stream(region.device))
    # The program is free to fill its own memory again as soon as the call returns.
    may_change = not _follow_writers(state, source) and _is_foreign_host_memory(source)
    fits = source.nbytes <= MAX_SNAPSHOT_BYTES or _callbacks.served.stream is not None
    if may_change and fits:
        source = _snapshot_of(source)

    arguments = (from_id, source.address, 0, to_id, target.address, 0, source.nbytes)
    keepalives = source.keepalives(writes=False) + target.keepalives(writes=True)
    state.submit(lambda: call("copy_async", *arguments), keepalives)
    source.region.note_use(state, writes=False)
    target.region.note_use(state, writes=True)
    if may_change and not fits:
        _wait_until_read(source, state)
