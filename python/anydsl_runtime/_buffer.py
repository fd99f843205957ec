"""Memory that a launch or a copy can use, be it the runtime's or borrowed."""

import math
import sys
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi, _callbacks, _keepalive, _region
from ._errors import InvalidArgumentError
from ._keepalive import Keepalive, Keepalives
from ._library import call, dispose, when_collected
from ._region import Region

_ALLOCATORS = {"device": "alloc", "pinned": "alloc_host", "unified": "alloc_unified"}
#: Allocating waits while queued work keeps more than this of a device's dropped arrays alive.
MAX_PENDING_BYTES = 2**29


@dataclass(frozen=True)
class Buffer:
    """A C-contiguous array in a region."""

    region: Region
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
        owner = self.region.keepalives[0].owner if self.region.keepalives else None
        return _addresses_of(owner) if isinstance(owner, np.ndarray) else self.addresses

    def keepalives(self, writes: bool) -> Keepalives:
        """What must stay alive while work uses it."""
        keepalives = self.region.keepalives
        return (
            [keepalive._replace(written=self.addresses) for keepalive in keepalives]
            if writes
            else keepalives
        )

    def as_numpy(self) -> NDArray[Any]:
        """A view that keeps this buffer alive. Only host-visible memory may be touched."""
        self.region.expose()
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
        time.sleep(_keepalive.POLL_S)


def allocate(device: int, shape: tuple[int, ...], dtype: np.dtype[Any], memory: str) -> Buffer:
    if memory not in _ALLOCATORS:
        raise InvalidArgumentError(f"memory is {memory!r}, but must be one of {[*_ALLOCATORS]}")
    check_dtype("the array", dtype)
    size = math.prod(shape) * dtype.itemsize
    if size > sys.maxsize:
        raise InvalidArgumentError(f"an array of shape {shape} is too large to address")
    _wait_while_much_is_pending(device)
    address = call(_ALLOCATORS[memory], device, size) or 0
    region = Region(device, memory, [], range(address, address + size))
    when_collected(region, dispose, "release", device, address)
    return Buffer(region, address, shape, dtype)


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
        region = root.base.region
    else:
        # Views keep all of their root alive, so that is what counts as held.
        region = Region(_abi.HOST, "device", [Keepalive(root, id(root), root.nbytes)])
    return Buffer(region, array.ctypes.data, array.shape, array.dtype, not array.flags.writeable)


def wait_for_writers(array: NDArray[Any]) -> None:
    """Waits for the queued work that may write the memory of a NumPy array of any layout."""
    _region.wait_for_writers(_addresses_of(array), _addresses_of(_root_of(array)))
