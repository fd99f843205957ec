"""Memory that a launch or a copy can use, be it the runtime's or borrowed."""

import math
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi, _callbacks, _ledger
from ._errors import InvalidArgumentError
from ._holds import Loan, Loans
from ._library import ProcessLocal, call, dispose, when_collected

_ALLOCATORS = {"device": "alloc", "pinned": "alloc_host", "unified": "alloc_unified"}


class Block(ProcessLocal):
    """Some memory, with the streams that have used it."""

    def __init__(self, device: int, memory: str, loans: Loans) -> None:
        self.device, self.memory = device, memory
        #: Empty for the runtime's own memory, which is safe to release while in use.
        self.loans = loans
        self.is_host_visible = device == _abi.HOST or memory != "device"
        self._last_uses: dict[_ledger.Ledger, int] = {}

    def note_use(self, ledger: _ledger.Ledger) -> None:
        if ledger not in self._last_uses:
            for other, ticket in self._last_uses.copy().items():
                if ticket < other.waited or other.is_over():
                    self._last_uses.pop(other, None)
        self._last_uses[ledger] = next(_ledger.tickets)

    def wait(self) -> None:
        """Waits for the streams that may still use it. To a callback, its own is past that."""
        own = _callbacks.served.stream
        _ledger.wait_for_all(
            ledger.wait
            for ledger, ticket in self._last_uses.copy().items()
            if ticket > ledger.waited and ledger.stream != own
        )


@dataclass(frozen=True)
class Buffer:
    """A C-contiguous array in a block."""

    block: Block
    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_readonly: bool = False
    nbytes: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "nbytes", math.prod(self.shape) * self.dtype.itemsize)

    @property
    def __array_interface__(self) -> dict[str, object]:
        # NumPy takes no NULL, which is what an empty allocation is.
        data = (self.address or self.dtype.alignment, self.is_readonly)
        return {"version": 3, "shape": (self.nbytes,), "typestr": "|u1", "data": data}

    def as_numpy(self) -> NDArray[Any]:
        """A view that keeps this buffer alive. Only host-visible memory may be touched."""
        return np.asarray(self).view(self.dtype).reshape(self.shape)


def check_dtype(what: str, dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or dtype.kind not in "biufcV" or dtype.itemsize == 0 or dtype.subdtype:
        raise TypeError(f"{what} has dtype {dtype}, but devices take numbers and structs of them")
    if dtype.newbyteorder("=") != dtype:
        raise InvalidArgumentError(f"{what} has dtype {dtype}, not this machine's byte order")


def allocate(device: int, shape: tuple[int, ...], dtype: np.dtype[Any], memory: str) -> Buffer:
    if memory not in _ALLOCATORS:
        raise InvalidArgumentError(f"memory is {memory!r}, but must be one of {[*_ALLOCATORS]}")
    check_dtype("the array", dtype)
    size = math.prod(shape) * dtype.itemsize
    if size > sys.maxsize:
        raise InvalidArgumentError(f"an array of shape {shape} is too large to address")
    block = Block(device, memory, [])
    address = call(_ALLOCATORS[memory], device, size) or 0
    when_collected(block, dispose, "release", device, address)
    return Buffer(block, address, shape, dtype)


def from_numpy(what: str, array: NDArray[Any]) -> Buffer:
    check_dtype(what, array.dtype)
    if not array.flags.c_contiguous:
        raise InvalidArgumentError(f"{what} is not C-contiguous; Device.array makes a copy that is")
    root = array
    while isinstance(root.base, np.ndarray):
        root = root.base
    if isinstance(root.base, Buffer):
        block = root.base.block
    else:
        # Views keep all of their root alive, so that is what counts as held.
        block = Block(_abi.HOST, "device", [Loan(root, id(root), root.nbytes)])
    return Buffer(block, array.ctypes.data, array.shape, array.dtype, not array.flags.writeable)


def copy_now(source: Buffer, target: Buffer) -> None:
    """Waits for the work on `source`, and no other, and copies it to a new buffer like it."""
    source.block.wait()
    ends: list[int] = []
    for buffer in (source, target):
        device = _abi.HOST if buffer.block.is_host_visible else buffer.block.device
        ends += (_ledger.private_stream(device, "copies").stream, buffer.address, 0)
    call("copy", *ends, source.nbytes)


def enqueue_copy(ledger: _ledger.Ledger, source: Buffer, target: Buffer) -> None:
    if (source.shape, source.dtype) != (target.shape, target.dtype):
        raise InvalidArgumentError(
            f"cannot copy {source.dtype} of shape {source.shape} "
            f"to {target.dtype} of shape {target.shape}"
        )
    if target.is_readonly:
        raise InvalidArgumentError("the target of the copy is read-only")

    def id_for(block: Block) -> int:
        if block.device == ledger.device or (block.is_host_visible and ledger.device == _abi.HOST):
            return ledger.stream
        # The runtime orders a copy after the work on both ids, and we want that of one only.
        if not block.is_host_visible:
            return _ledger.private_stream(block.device, "copies").stream
        return _abi.HOST

    from_id, to_id = id_for(source.block), id_for(target.block)
    if (to_id or from_id) != ledger.stream:
        raise InvalidArgumentError(
            "queue a copy on the target's device, or on the source's if the target is on the host"
        )
    arguments = (from_id, source.address, 0, to_id, target.address, 0, source.nbytes)
    ledger.submit(lambda: call("copy_async", *arguments), source.block.loans + target.block.loans)
    source.block.note_use(ledger)
    target.block.note_use(ledger)
