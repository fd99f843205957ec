"""Memory that a launch or a copy can use, be it the runtime's or borrowed."""

import math
import sys
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi, _block, _callbacks, _holds
from ._block import Block
from ._errors import InvalidArgumentError
from ._holds import Loan, Loans
from ._library import call, dispose, when_collected

_ALLOCATORS = {"device": "alloc", "pinned": "alloc_host", "unified": "alloc_unified"}
#: Allocating waits while queued work keeps more than this of a device's dropped arrays alive.
MAX_PENDING_BYTES = 2**29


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

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + self.nbytes)

    @property
    def whole(self) -> range:
        """The addresses of the NumPy array that it is a part of, or else its own."""
        owner = self.block.loans[0].owner if self.block.loans else None
        return _addresses_of(owner) if isinstance(owner, np.ndarray) else self.addresses

    def loans(self, writes: bool) -> Loans:
        """What work on it has to hold."""
        loans = self.block.loans
        return [loan._replace(written=self.addresses) for loan in loans] if writes else loans

    def as_numpy(self) -> NDArray[Any]:
        """A view that keeps this buffer alive. Only host-visible memory may be touched."""
        self.block.expose()
        return np.asarray(self).view(self.dtype).reshape(self.shape)


def check_dtype(what: str, dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or dtype.kind not in "biufcV" or dtype.itemsize == 0 or dtype.subdtype:
        raise TypeError(f"{what} has dtype {dtype}, but devices take numbers and structs of them")
    if dtype.newbyteorder("=") != dtype:
        raise InvalidArgumentError(f"{what} has dtype {dtype}, not this machine's byte order")


def refuse_mask(what: str, array: object) -> None:
    masked = sys.modules.get("numpy.ma")  # Importing it is slow, and then there are none.
    if masked and isinstance(array, getattr(masked, "MaskedArray", ())):
        raise TypeError(
            f"{what} is a masked array, whose hidden values would be used; pass its filled()"
        )


def _wait_while_much_is_pending(device: int) -> None:
    """Else a loop that allocates, launches and drops would run far ahead of its kernels."""
    stats = _abi.PoolStats()
    # What a callback would wait for may be waiting for it.
    while _callbacks.served.stream is None:
        call("get_pool_stats", device, stats)
        if stats.pending_bytes <= MAX_PENDING_BYTES:
            return
        time.sleep(_holds.POLL_S)


def allocate(device: int, shape: tuple[int, ...], dtype: np.dtype[Any], memory: str) -> Buffer:
    if memory not in _ALLOCATORS:
        raise InvalidArgumentError(f"memory is {memory!r}, but must be one of {[*_ALLOCATORS]}")
    check_dtype("the array", dtype)
    size = math.prod(shape) * dtype.itemsize
    if size > sys.maxsize:
        raise InvalidArgumentError(f"an array of shape {shape} is too large to address")
    _wait_while_much_is_pending(device)
    address = call(_ALLOCATORS[memory], device, size) or 0
    block = Block(device, memory, [], range(address, address + size))
    when_collected(block, dispose, "release", device, address)
    return Buffer(block, address, shape, dtype)


def _root_of(array: NDArray[Any]) -> NDArray[Any]:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _addresses_of(array: NDArray[Any]) -> range:
    start = array.ctypes.data
    if array.flags.forc:
        return range(start, start + array.nbytes)
    steps = [(size - 1) * step for size, step in zip(array.shape, array.strides, strict=True)]
    low, high = sum(min(step, 0) for step in steps), sum(max(step, 0) for step in steps)
    return range(start + low, start + high + array.itemsize)


def from_numpy(what: str, array: NDArray[Any]) -> Buffer:
    refuse_mask(what, array)
    check_dtype(what, array.dtype)
    if not array.flags.c_contiguous:
        raise InvalidArgumentError(f"{what} is not C-contiguous; Device.array makes a copy that is")
    root = _root_of(array)
    if isinstance(root.base, Buffer):
        block = root.base.block
    else:
        # Views keep all of their root alive, so that is what counts as held.
        block = Block(_abi.HOST, "device", [Loan(root, id(root), root.nbytes)])
    return Buffer(block, array.ctypes.data, array.shape, array.dtype, not array.flags.writeable)


def wait_for_writers(array: NDArray[Any]) -> None:
    """Waits for the queued work that may write the memory of a NumPy array of any layout."""
    _block.wait_for_writers(_addresses_of(array), _addresses_of(_root_of(array)))
