"""Memory that a launch or a copy can use, be it the runtime's or borrowed."""

import gc
import math
import sys
import time
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi, _callbacks, _keepalive, _layout, _native, _region
from ._dtypes import DType, check_dtype, hides_fields
from ._errors import InvalidArgumentError, OutOfMemoryError
from ._keepalive import Keepalive, Keepalives
from ._layout import Layout, Sizes
from ._library import call, dispose, when_collected
from ._region import Region, host_copier

_ALLOCATORS = {"device": "alloc", "pinned": "alloc_host", "unified": "alloc_unified"}
#: Allocating waits while queued work keeps more than this of a device's dropped arrays alive.
MAX_PENDING_BYTES = 2**29


class Buffer(_native.Buffer):
    """A view of a region. Without `strides`, it is C-contiguous."""

    def __init__(
        self,
        region: Region,
        address: int,
        shape: Sizes,
        dtype: DType,
        is_readonly: bool = False,
        strides: Sizes | None = None,
    ) -> None:
        nbytes = math.prod(shape) * dtype.itemsize
        is_contiguous = strides is None or _layout.is_compact(shape, strides, dtype.itemsize)
        self._strides = None if is_contiguous else strides
        # The runtime's copies take a base and an offset, since an OpenCL buffer is no pointer.
        base = region.allocation.start if region.allocation else address
        if self._strides and not region.allocation:
            base = _layout.span(Layout(address, shape, self._strides), dtype.itemsize).start
        self.offset = address - base
        is_opaque = not region.is_host_visible and _abi.platform_of(region.device) == _abi.OPENCL
        self.has_address = not (is_opaque and self.offset)
        self._is_aligned = not nbytes or address % dtype.alignment == 0
        is_pointer = is_contiguous and self.has_address and self._is_aligned
        super().__init__(
            region, address, base, shape, dtype, nbytes, is_readonly, is_contiguous, is_pointer
        )

    @property
    def strides(self) -> Sizes:
        return self._strides or _layout.compact_strides(self.shape, self.dtype.itemsize)

    @property
    def layout(self) -> Layout:
        return Layout(self.address, self.shape, self.strides)

    def viewed(
        self, layout: Layout, dtype: DType | None = None, region: Region | None = None
    ) -> "Buffer":
        dtype = self.dtype if dtype is None else dtype
        address, shape, strides = layout
        return Buffer(region or self.region, address, shape, dtype, self.is_readonly, strides)

    def in_order_of(self, lead: "Buffer") -> "Buffer":
        """Rearranged as `lead` must be for its addresses to ascend."""
        return (
            self
            if lead.is_contiguous
            else self.viewed(_layout.in_order_of(lead.layout, self.layout))
        )

    def check_pointer(self, what: str) -> None:
        """Says why a kernel could not take it."""
        if not self.is_contiguous:
            raise InvalidArgumentError(
                f"{what} is not C-contiguous: it has shape {self.shape} and strides {self.strides}, "
                "but a kernel gets only a pointer; Device.array makes a copy that is"
            )
        if not self.has_address:
            raise InvalidArgumentError(
                f"{what} is a view at an offset of {self.offset} bytes, but an OpenCL buffer can be "
                "passed only from its start; pass the whole and an offset, or the view's copy(), "
                "or use unified memory"
            )
        if not self._is_aligned:
            raise InvalidArgumentError(f"{what} is not aligned for {self.dtype}")

    def check_writable(self, what: str) -> None:
        if self.is_readonly:
            raise InvalidArgumentError(f"{what} is read-only")
        root = self._root() if self.dtype.names else None
        if root is not None and hides_fields(self.dtype, root.dtype):
            raise InvalidArgumentError(
                f"{what} views only some fields of its records, and the others would be "
                "overwritten; write to one field at a time"
            )

    def _root(self) -> NDArray[Any] | None:
        owner = self.region.keepalives[0].owner if self.region.keepalives else None
        return owner if isinstance(owner, np.ndarray) else None

    @property
    def __array_interface__(self) -> dict[str, object]:
        """The bytes that it spans."""
        span = self.addresses
        # NumPy takes no NULL, which is what an empty allocation is.
        data = (span.start or self.dtype.alignment, self.is_readonly)
        return {"version": 3, "shape": (len(span),), "typestr": "|u1", "data": data}

    @property
    def addresses(self) -> range:
        if self.is_contiguous:
            return range(self.address, self.address + self.nbytes)
        return _layout.span(self.layout, self.dtype.itemsize)

    @property
    def whole(self) -> range:
        """The addresses of the NumPy array that it is a part of, or else its own."""
        root = self._root()
        return self.addresses if root is None else _addresses_of(root)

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
        start = self.address - self.addresses.start
        return np.ndarray(self.shape, self.dtype, np.asarray(self), start, self._strides)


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


def _allocate_bytes(allocator: str, device: int, size: int) -> int:
    with suppress(OutOfMemoryError):
        return call(allocator, device, size) or 0
    # Python knows nothing of the memory that unreachable arrays hold.
    _keepalive.collect_all()
    gc.collect()
    return call(allocator, device, size) or 0


def allocate(device: int, shape: Sizes, dtype: DType, memory: str) -> Buffer:
    if memory not in _ALLOCATORS:
        raise InvalidArgumentError(f"memory is {memory!r}, but must be one of {[*_ALLOCATORS]}")
    check_dtype("the array", dtype)
    size = math.prod(shape) * dtype.itemsize
    if size > sys.maxsize:
        raise InvalidArgumentError(f"an array of shape {shape} is too large to address")
    _wait_while_much_is_pending(device)
    address = _allocate_bytes(_ALLOCATORS[memory], device, size)
    region = Region(device, memory, [], range(address, address + size))
    when_collected(region, dispose, "release", device, address)
    region.source_id, region.target_id = region.copier().stream, host_copier().stream
    return Buffer(region, address, shape, dtype)


def _root_of(array: NDArray[Any]) -> NDArray[Any]:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _addresses_of(array: NDArray[Any]) -> range:
    start = _native.address_of(array)
    if array.flags.forc:
        return range(start, start + array.nbytes)
    return _layout.span(Layout(start, array.shape, array.strides), array.itemsize)


def from_numpy(what: str, array: NDArray[Any]) -> Buffer:
    refuse_mask(what, array)
    check_dtype(what, array.dtype)
    root = _root_of(array)
    if isinstance(root.base, Buffer):
        region = root.base.region
    else:
        # Views keep all of their root alive, so that is what counts as held.
        region = Region(_abi.HOST, "device", [Keepalive(root, id(root), root.nbytes)])
    address, flags = _native.address_of(array), array.flags
    strides = None if flags.c_contiguous else array.strides
    return Buffer(region, address, array.shape, array.dtype, not flags.writeable, strides)


def wait_for_writers(array: NDArray[Any]) -> None:
    """Waits for the queued work that may write the memory of a NumPy array of any layout."""
    _region.wait_for_writers(_addresses_of(array), _addresses_of(_root_of(array)))
