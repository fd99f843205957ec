"""The module in python/native. Each class is the base of one in Python, which it calls back."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _buffer, _keepalive, _region, _signature, _stream_state
from ._errors import Error
from ._kernel import Kernel
from ._layout import Extent

def bind(library: int, errors: tuple[type[Error], ...], /) -> None: ...
def copy(
    from_id: int, source: int, from_offset: int, to_id: int, to: int, to_offset: int, size: int, /
) -> None: ...
def check_buffer(address: int, /) -> None: ...
def synchronize(device: int, /) -> None: ...
def wait_for_event(event: int, seconds: float, /) -> None: ...
def next_ticket() -> int: ...
def address_of(array: NDArray[Any], /) -> int: ...
def pack_number(what: str, value: object, type: int, /) -> bytes: ...

# The owner of an `anydsl_launch_t`, its address, its keepalives, its uses and its load.
def pack(
    state: Stream,
    kernel: Kernel,
    *arguments: object,
    grid: Extent | None,
    block: Extent | None,
    shared_bytes: SupportsIndex | None,
) -> tuple[object, int, _keepalive.Keepalives, list[_region.Use], int]: ...

# Calls `open_fence`, `place`, `abandon`, `note_wait`, `note_failure` and `wait_until_over`.
class Stream:
    device: int
    stream: int
    is_closed: bool
    has_failed: bool
    waited: int
    load: int
    submitters: set[int]
    fences: deque[_keepalive.Fence]
    capture: Callable[[_keepalive.Keepalives, Sequence[_region.Use], Any], object] | None
    def __init__(
        self, device: int, stream: int, fences: deque[_keepalive.Fence], submitters: set[int], /
    ) -> None: ...
    def begin(self, keepalives: _keepalive.Keepalives, load: int, /) -> _keepalive.Fence | None: ...
    def end(self, fence: _keepalive.Fence | None, is_queued: bool, /) -> None: ...
    def wait(self) -> None: ...
    def wait_for_record(self, event: int, ticket: int, seconds: float = ..., /) -> None: ...

# Calls `forget_past_uses` and `check_input`.
class Region:
    device: int
    keepalives: _keepalive.Keepalives
    last_uses: dict[_stream_state.StreamState, int]
    writer: _stream_state.StreamState | None
    write_ticket: int
    def __init__(
        self, device: int, keepalives: _keepalive.Keepalives, last_uses: dict[Any, int], /
    ) -> None: ...
    def note_use(self, state: Stream, writes: bool) -> None: ...

# Calls `keepalives`.
class Buffer:
    region: _region.Region
    address: int
    dtype: np.dtype[Any]
    is_readonly: bool
    def __init__(
        self,
        region: Region,
        address: int,
        dtype: np.dtype[Any],
        is_readonly: bool,
        is_pointer: bool,
        /,
    ) -> None: ...

class Array:
    _buffer: _buffer.Buffer
    def __init__(self, buffer: Buffer, /) -> None: ...

# Calls `convert` and `check_array`.
class Parameter:
    is_const: bool
    def __init__(self, what: bytes, is_const: bool, /) -> None: ...

# Calls `parameters_for`.
class Function:
    parameters: tuple[_signature.Parameter, ...] | None
    def __init__(
        self, handle: int, file: bytes, name: bytes, variables: Region | None, /
    ) -> None: ...

class Queue:
    _state: _stream_state.StreamState
    def launch(
        self,
        kernel: Kernel,
        *arguments: object,
        grid: Extent | None = None,
        block: Extent | None = None,
        shared_bytes: SupportsIndex | None = None,
    ) -> None: ...
