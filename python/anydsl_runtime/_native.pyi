"""The module in python/native. Each class is the base of one in Python, which it calls back."""

import weakref
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _buffer, _keepalive, _region, _signature, _stream_state
from ._errors import Error
from ._layout import Extent

def bind(library: int, errors: tuple[type[Error], ...], /) -> None: ...
def copy(
    from_id: int, source: int, from_offset: int, to_id: int, to: int, to_offset: int, size: int, /
) -> None: ...
def check_buffer(address: int, /) -> None: ...
def fetch(buffer: Buffer, from_id: int, to_id: int, /) -> NDArray[Any]: ...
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

# Calls `open_fence`, `place`, `abandon`, `note_wait`, `note_failure`, `wait_until_over`,
# `end_synchronize`, `synchronize_with_others` and `raise_from_callbacks`.
class Stream:
    device: int
    stream: int
    is_closed: bool
    has_failed: bool
    waited: int
    load: int
    submitters: set[int]
    others: set[weakref.ref[_stream_state.StreamState]]
    fences: deque[_keepalive.Fence]
    capture: Callable[[_keepalive.Keepalives, Sequence[_region.Use], Any], object] | None
    def __init__(self, device: int, stream: int, fences: deque[_keepalive.Fence], /) -> None: ...
    def begin(self, keepalives: _keepalive.Keepalives, load: int, /) -> _keepalive.Fence | None: ...
    def end(self, fence: _keepalive.Fence | None, is_queued: bool, /) -> None: ...
    def wait(self) -> None: ...
    def synchronize(self) -> None: ...
    def synchronize_device(self) -> None: ...
    def wait_for_record(self, event: int, ticket: int, seconds: float = ..., /) -> None: ...

# Calls `forget_past_uses` and `check_input`.
class Region:
    device: int
    keepalives: _keepalive.Keepalives
    user: _stream_state.StreamState | None
    use_ticket: int
    earlier_uses: dict[_stream_state.StreamState, int]
    source_id: int
    target_id: int
    writer: _stream_state.StreamState | None
    write_ticket: int
    def __init__(
        self, device: int, keepalives: _keepalive.Keepalives, earlier_uses: dict[Any, int], /
    ) -> None: ...
    def note_use(self, state: Stream, writes: bool) -> None: ...

# Calls `keepalives`.
class Buffer:
    region: _region.Region
    address: int
    base: int
    shape: tuple[int, ...]
    nbytes: int
    is_contiguous: bool
    dtype: np.dtype[Any]
    is_readonly: bool
    def __init__(
        self,
        region: Region,
        address: int,
        base: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        nbytes: int,
        is_readonly: bool,
        is_contiguous: bool,
        is_pointer: bool,
        /,
    ) -> None: ...

# Calls `_wait_and_fetch`.
class Array:
    _buffer: _buffer.Buffer
    def __init__(self, buffer: Buffer, /) -> None: ...
    def to_numpy(self) -> NDArray[Any]: ...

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

# Calls `_function`.
class Kernel:
    grid: Extent | None
    block: Extent | None
    shared_bytes: int | None

class Queue:
    _state: _stream_state.StreamState
    def synchronize(self) -> None: ...
    def launch(
        self,
        kernel: Kernel,
        *arguments: object,
        grid: Extent | None = None,
        block: Extent | None = None,
        shared_bytes: SupportsIndex | None = None,
    ) -> None: ...
