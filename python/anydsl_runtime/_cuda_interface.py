"""Exchanges arrays with other libraries through `__cuda_array_interface__`."""

from typing import Any

import numpy as np

from . import _abi, _consumers, _cuda, _layout
from ._buffer import Buffer
from ._dtypes import DType, check_dtype
from ._errors import InvalidArgumentError, UnsupportedError
from ._keepalive import Keepalive
from ._region import Region
from ._stream_state import StreamState

_VERSION = 3
_LEGACY_STREAM = 1


def _dtype_of(interface: dict[str, Any]) -> DType:
    dtype: DType = np.dtype(interface["typestr"])
    fields = interface.get("descr")
    if dtype.kind == "V" and fields and any(field[0] for field in fields):
        return np.lib.format.descr_to_dtype(fields)  # type: ignore[no-any-return,no-untyped-call,unused-ignore]
    return dtype


def borrow(what: str, producer: Any, consumer: StreamState | None) -> Buffer:
    """Its contents are ready for `consumer`'s later work, or with None, for all work."""
    interface = producer.__cuda_array_interface__
    version = interface.get("version", 0)
    if version > _VERSION:
        raise UnsupportedError(f"{what} has version {version} of __cuda_array_interface__")
    if interface.get("mask") is not None:
        raise TypeError(f"{what} is a masked array, whose hidden values would be used")
    dtype, shape = _dtype_of(interface), tuple(map(int, interface["shape"]))
    check_dtype(what, dtype)
    strides = tuple(interface.get("strides") or _layout.compact_strides(shape, dtype.itemsize))
    address, is_readonly = interface["data"]
    # Earlier versions name no stream, and their producers mostly use that one.
    stream = interface.get("stream", None if version == _VERSION else _LEGACY_STREAM)
    if stream == 0:
        raise InvalidArgumentError(f"{what} names stream 0, which __cuda_array_interface__ forbids")

    is_on_cuda = consumer and _abi.platform_of(consumer.device) == _abi.CUDA
    likely_device = consumer.device if consumer and is_on_cuda else _abi.CUDA
    place = (likely_device, "device") if 0 in shape else _cuda.locate(address or 0, likely_device)
    if place is None:
        raise InvalidArgumentError(f"{what} is at {address}, which is no memory of CUDA's")
    if stream is not None:
        _cuda.follow_producer(place[0], stream, consumer)
    layout = _layout.Layout(address or 0, shape, strides)
    keepalive = Keepalive(producer, layout.address, len(_layout.span(layout, dtype.itemsize)))
    return Buffer(Region(*place, [keepalive]), layout.address, shape, dtype, is_readonly, strides)


def lend(buffer: Buffer) -> dict[str, Any]:
    """Waits for the work on it, so that the consumer has no stream to follow."""
    buffer.region.wait()
    # The consumer does not say which stream it uses.
    _consumers.note_export(buffer.region, _LEGACY_STREAM)
    _consumers.note_export(buffer.region, "any other")
    return {
        "version": _VERSION,
        "shape": buffer.shape,
        "typestr": buffer.dtype.str,
        "descr": buffer.dtype.descr,
        "data": (buffer.address if buffer.nbytes else 0, buffer.is_readonly),
        "strides": None if buffer.is_contiguous else buffer.strides,
        "stream": None,
    }
