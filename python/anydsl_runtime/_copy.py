"""Queued copies between buffers, and what each has to wait for."""

import ctypes
import functools
import time
from contextlib import suppress

from . import _abi, _callbacks, _keepalive, _region, _stream_state
from ._buffer import Buffer, allocate, from_numpy
from ._dtypes import name_of
from ._errors import InvalidArgumentError, InvalidHandleError
from ._library import call, when_collected
from ._pieces import Pieces
from ._region import Region
from ._stream_state import StreamState

#: Copying more of the program's own memory waits while the snapshots of it add up to this much.
MAX_SNAPSHOT_BYTES = 2**28
# Smaller ones are many, and have their stream's bound.
_LEAST_COUNTED_BYTES = 2**18
_snapshot_sizes: dict[int, int] = {}


def _overlap(source: Buffer, target: Buffer) -> bool:
    return _keepalive.overlap(source.addresses, target.addresses)


def submit_copy(
    state: StreamState, from_id: int, source: Buffer, to_id: int, target: Buffer
) -> None:
    """Queues a copy between views of one shape and dtype, which the runtime must put on `state`."""
    keepalives = source.keepalives(writes=False) + target.keepalives(writes=True)
    uses = [(source.region, False), (target.region, True)]
    if source.is_contiguous and target.is_contiguous:
        ends = (from_id, source.base, source.offset, to_id, target.base, target.offset)
        state.submit(lambda: call("copy_async", *ends, source.nbytes), keepalives, uses=uses)
        return
    if _overlap(source, target):
        aside = allocate(state.device, source.shape, source.dtype, "device")
        submit_copy(state, from_id, source, state.stream, aside)
        submit_copy(state, state.stream, aside, to_id, target)
        return
    source, target = source.in_order_of(target), target.in_order_of(target)
    pieces = Pieces(source.layout, target.layout, source.dtype.itemsize)
    rows, slices, extent = pieces.rows, pieces.slices, (ctypes.c_int64 * 3)(*pieces.extent)
    for from_start, to_start in pieces:
        start = _abi.Region(
            from_id, source.base, source.offset + from_start, rows.source, slices.source
        )
        end = _abi.Region(to_id, target.base, target.offset + to_start, rows.target, slices.target)
        enqueue = functools.partial(call, "enqueue_copy_3d", start, end, extent)
        state.submit(enqueue, keepalives, uses=uses)


def id_for(state: StreamState, region: Region) -> int:
    """The runtime starts a copy after the work on both of its ids."""
    if region.device == state.device or (region.is_host_visible and state.device == _abi.HOST):
        return state.stream
    return _abi.HOST if region.is_host_visible else region.device


def _is_foreign_host_memory(buffer: Buffer) -> bool:
    return buffer.region.device == _abi.HOST and buffer.region.is_borrowed


def in_own_region(buffer: Buffer) -> Buffer:
    region = _region.exposed_at(buffer.address) if _is_foreign_host_memory(buffer) else None
    return buffer.viewed(buffer.layout, region=region) if region else buffer


def follow_own_device(state: StreamState, region: Region) -> None:
    """Pinned memory goes under the host's id, but its own device's work comes first too."""
    if region.is_host_visible and region.device not in (_abi.HOST, state.device):
        state.follow_stream(_stream_state.default_stream(region.device))


def _follow_writers(state: StreamState, source: Buffer) -> bool:
    """Orders the stream after the work that still writes borrowed memory. False if none does."""
    if not source.region.is_borrowed:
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
            f"cannot copy {name_of(source.dtype)} of shape {source.shape} "
            f"to {name_of(target.dtype)} of shape {target.shape}"
        )
    target.check_writable("the target of the copy")
    from_id, to_id = id_for(state, source.region), id_for(state, target.region)
    if (to_id or from_id) != state.stream:
        raise InvalidArgumentError(
            "queue a copy on the target's device, or on the source's if the target is on the host"
        )

    source, target = in_own_region(source), in_own_region(target)
    source.region.check_input(is_certain=True)
    if state.capture:  # Each replay reads the source as it is then.
        submit_copy(state, from_id, source, to_id, target)
        return
    follow_own_device(state, source.region)
    follow_own_device(state, target.region)
    # The program is free to fill its own memory again as soon as the call returns.
    may_change = not _follow_writers(state, source) and _is_foreign_host_memory(source)
    fits = source.nbytes <= MAX_SNAPSHOT_BYTES or _callbacks.served.stream is not None
    if may_change and fits:
        source, target = _snapshot_of(source.in_order_of(target)), target.in_order_of(target)
    submit_copy(state, from_id, source, to_id, target)
    if may_change and not fits:
        _wait_until_read(source, state)
