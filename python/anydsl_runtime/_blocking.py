"""Reads and writes that wait for the work on their arrays, and no other, and return when done."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _copy, _fill, _layout, _native, _region
from ._buffer import Buffer, from_numpy
from ._pieces import Pieces
from ._region import host_copier

# A copy of more pieces, as one that reverses an axis, is quicker through the host.
_MAX_PIECES = 64


def wait_to_read(source: Buffer) -> None:
    source.region.wait()
    if source.region.is_borrowed:
        _region.wait_for_writers(source.addresses, source.whole)


def _wait_to_write(target: Buffer) -> Buffer:
    target = _copy.in_own_region(target)
    target.region.wait_for_uses()
    if target.region.is_borrowed:
        _region.wait_for_writers(target.addresses, target.whole)
    return target


def _transfer(source: Buffer, target: Buffer) -> None:
    origin, state = source.region.copier(), target.region.copier()
    _copy.submit_copy(state, origin.stream, source, state.stream, target)
    state.wait()


def read(source: Buffer) -> NDArray[Any]:
    wait_to_read(source)
    return fetch(source)


def fetch(source: Buffer) -> NDArray[Any]:
    """Reads it without waiting for its work."""
    if source.is_contiguous:
        return _native.fetch(source, source.region.copier().stream, host_copier().stream)
    result = np.empty(source.shape, source.dtype)
    if source.region.is_host_visible:
        result[...] = source.as_numpy()
    else:
        ascending = source.in_order_of(source)
        gathered = np.empty(ascending.shape, source.dtype)
        _transfer(ascending, from_numpy("the result", gathered))
        from_numpy("the result", result).in_order_of(source).as_numpy()[...] = gathered
    return result


def initialize(source: Buffer, target: Buffer) -> None:
    """Copies to a new buffer of the same shape and dtype."""
    if not source.is_contiguous:
        write(source, target)
        return
    wait_to_read(source)
    from_id, to_id = source.region.copier().stream, target.region.copier().stream
    _native.copy(from_id, source.base, source.offset, to_id, target.base, 0, source.nbytes)


def fill(target: Buffer, element: bytes) -> None:
    target = _wait_to_write(target)
    state = target.region.copier()
    _fill.submit_fill(state, host_copier().stream, target, element)
    state.wait()


def write(source: Buffer, target: Buffer) -> None:
    """Broadcasts a source of the target's dtype."""

    def spread(values: Buffer) -> Buffer:
        return values.viewed(_layout.broadcast(values.layout, target.shape)).in_order_of(target)

    arranged, ascending = spread(source), target.in_order_of(target)
    if target.nbytes == 0:
        return
    if source.nbytes == source.dtype.itemsize:
        fill(target, read(source).tobytes())
        return
    wait_to_read(source)
    if Pieces(arranged.layout, ascending.layout, source.dtype.itemsize).count > _MAX_PIECES:
        if not source.region.is_host_visible:
            arranged = spread(from_numpy("the values", read(source)))
        arranged = from_numpy("the values", arranged.as_numpy().copy())
    _transfer(arranged, _wait_to_write(ascending))
