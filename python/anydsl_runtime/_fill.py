"""Queued fills of any view, with an element of any size."""

import numpy as np

from . import _abi, _copy, _layout
from ._buffer import Buffer, from_numpy
from ._errors import InvalidArgumentError
from ._library import call
from ._stream_state import StreamState

_PATTERN_SIZES = (1, 2, 4, 8, 16)


def _pattern_for(element: bytes, target: Buffer) -> bytes | None:
    """The shortest that makes up the element, if the runtime takes it there."""
    start = target.offset if target.region.allocation else target.address
    for size in _PATTERN_SIZES:
        if start % size == 0 and element[:size] * (len(element) // size) == element:
            return element[:size]
    return None


def _part(target: Buffer, *items: int | slice) -> Buffer:
    return target.viewed(_layout.index(target.layout, items))


def _seed(state: StreamState, source_id: int, target: Buffer, element: bytes) -> int:
    """Fills the first row or else the first element, and gives the number of axes that are left."""
    pattern, axes = _pattern_for(element, target), len(target.shape)
    if pattern is None:
        source = from_numpy("the value", np.frombuffer(element, target.dtype).reshape(()))
        first = _part(target, *[0] * axes)
        _copy.submit_copy(state, source_id, source, state.stream, first)
        return axes
    left = axes - 1 if target.strides[-1:] == (len(element),) else axes
    row = _part(target, *[0] * left)
    arguments = (state.stream, row.base, row.offset, row.nbytes, pattern, len(pattern))
    state.submit(
        lambda: call("enqueue_fill", *arguments),
        row.keepalives(writes=True),
        uses=[(row.region, True)],
    )
    return left


def submit_fill(state: StreamState, source_id: int, target: Buffer, element: bytes) -> None:
    """An element that is no pattern is copied from the host, under `source_id`."""
    if target.nbytes == 0:
        return
    target = target.viewed(_layout.merged(target.in_order_of(target).layout))
    # Along each axis that is left, copies double what is filled.
    for axis in reversed(range(_seed(state, source_id, target, element))):
        size, done = target.shape[axis], 1
        while done < size:
            more = min(done, size - done)
            filled, empty = (_part(target, *[0] * axis, slice(i, i + more)) for i in (0, done))
            _copy.submit_copy(state, state.stream, filled, state.stream, empty)
            done += more


def enqueue_fill(state: StreamState, target: Buffer, element: bytes) -> None:
    target.check_writable("the array")
    if _copy.id_for(state, target.region) != state.stream:
        raise InvalidArgumentError("queue a fill on the array's device")
    target = _copy.in_own_region(target)
    if not state.capture:
        _copy.follow_own_device(state, target.region)
    submit_fill(state, state.stream if state.device == _abi.HOST else _abi.HOST, target, element)
