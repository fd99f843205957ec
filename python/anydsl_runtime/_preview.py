"""An array's values for its `repr`, which neither hangs nor raises nor takes a failure away."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _blocking, _keepalive, _layout
from ._buffer import Buffer
from ._errors import Error
from ._library import call, dispose
from ._stream_state import StreamState

PATIENCE_S = 1.0


def _passes_before(state: StreamState, deadline: float) -> bool:
    event = call("create_event", state.device)
    try:
        if not state.is_closed:
            call("record_event", state.stream, event)
        while not (state.is_over() if state.is_closed else _keepalive.is_done(state.device, event)):
            if time.monotonic() > deadline:
                return False
            time.sleep(_keepalive.POLL_S)
        return True
    finally:
        dispose("destroy_event", state.device, event)


def _edges(buffer: Buffer, items: int) -> NDArray[Any]:
    """Both ends of each long axis, and one more element for NumPy to print as dots."""
    for axis, size in enumerate(buffer.shape):
        if size > 2 * items + 1:
            ends = (slice(items + 1), slice(size - items, None))
            parts = [_layout.index(buffer.layout, (*[slice(None)] * axis, end)) for end in ends]
            return np.concatenate([_edges(buffer.viewed(part), items) for part in parts], axis)
    return _blocking.fetch(buffer)


def values_of(buffer: Buffer) -> str:
    deadline, options = time.monotonic() + PATIENCE_S, np.get_printoptions()
    try:
        if not all(_passes_before(state, deadline) for state in buffer.region.users()):
            return "in use by queued work"
        buffer.region.check()
        if buffer.nbytes <= options["threshold"] * buffer.dtype.itemsize:
            return np.array2string(_blocking.fetch(buffer))
        return np.array2string(_edges(buffer, options["edgeitems"]), threshold=0)
    except Error as error:
        return f"unreadable: {error}"
