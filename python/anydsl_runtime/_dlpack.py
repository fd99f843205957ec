"""Exchanges arrays with other libraries through DLPack.

No deleter is written in Python, where it could be called during shutdown. An imported capsule is
kept whole, so its own destructor calls the deleter, and NumPy makes the exported ones.
"""

import ctypes
from ctypes import (
    POINTER,
    c_char_p,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    py_object,
)
from typing import Any

from . import _abi, _cuda, _dtypes, _layout, _stream_state
from ._buffer import Buffer
from ._errors import InvalidArgumentError, UnsupportedError
from ._keepalive import Keepalive
from ._region import Region

CPU, CUDA, CUDA_HOST, OPENCL, ROCM, CUDA_MANAGED = 1, 2, 3, 4, 10, 13
_VERSION = (1, 0)
_READ_ONLY, _IS_COPIED = 1, 2
#: What NumPy exports in place of a type that it lacks.
_SAME_SIZE = {1: "uint8", 2: "uint16", 4: "uint32", 8: "uint64", 16: "complex128"}


class Tensor(ctypes.Structure):
    """DLTensor, with its device and its type spelled out."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class VersionedTensor(ctypes.Structure):
    """DLManagedTensorVersioned"""

    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager_ctx", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


# Prototypes of our own, since all users of ctypes share those of `pythonapi`.
_is_valid = ctypes.PYFUNCTYPE(c_int32, py_object, c_char_p)(("PyCapsule_IsValid", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def versioned_tensor(capsule: object) -> VersionedTensor | None:
    if not _is_valid(capsule, b"dltensor_versioned"):
        return None
    return VersionedTensor.from_address(_pointer_of(capsule, b"dltensor_versioned"))


def open_capsule(capsule: object) -> tuple[Tensor, bool]:
    """The tensor, which lives as long as the capsule, and whether it is read-only."""
    if _is_valid(capsule, b"dltensor"):
        return Tensor.from_address(_pointer_of(capsule, b"dltensor")), False
    managed = versioned_tensor(capsule)
    if not managed:
        raise TypeError("__dlpack__ did not return an unused DLPack capsule")
    if managed.major != _VERSION[0]:
        raise UnsupportedError(f"DLPack {managed.major}.{managed.minor} is not supported")
    return managed.tensor, bool(managed.flags & _READ_ONLY)


def _request(producer: Any, **options: object) -> object:
    try:
        return producer.__dlpack__(max_version=_VERSION, **options)
    except TypeError:  # The producer is older than version 1.
        return producer.__dlpack__(**options)


def is_on_host(producer: Any) -> bool:
    return producer.__dlpack_device__()[0] in (CPU, CUDA_HOST)


def borrow(what: str, producer: Any, consumer: _stream_state.StreamState | None) -> Buffer:
    """Its contents are ready for `consumer`'s later work, or with None, for all work."""
    # PyTorch negates some views only as it reads them, and exports them without a word.
    if getattr(producer, "is_neg", bool)():
        raise InvalidArgumentError(f"{what} is negated lazily; pass its resolve_neg()")
    device_type, index = producer.__dlpack_device__()
    if is_on_host(producer):
        device, capsule = _abi.HOST, _request(producer)
    elif device_type in (CUDA, CUDA_MANAGED):
        device = _abi.CUDA | index << _abi.INDEX_SHIFT
        with _cuda.relay(device, consumer) as stream:
            capsule = _request(producer, stream=stream)
    else:
        raise UnsupportedError(
            f"{what} is on DLPack device type {device_type}; only the CPU and CUDA are supported"
        )
    tensor, is_readonly = open_capsule(capsule)
    shape = tuple(tensor.shape[axis] for axis in range(tensor.ndim))
    dtype = _dtypes.decode(what, (tensor.code, tensor.bits, tensor.lanes))
    strides = _layout.compact_strides(shape, dtype.itemsize)
    if tensor.strides:
        strides = tuple(tensor.strides[axis] * dtype.itemsize for axis in range(tensor.ndim))
    memory = "unified" if device_type == CUDA_MANAGED else "device"
    address = (tensor.data or 0) + tensor.byte_offset
    span = _layout.span(_layout.Layout(address, shape, strides), dtype.itemsize)
    region = Region(device, memory, [Keepalive(capsule, address, len(span))])
    return Buffer(region, address, shape, dtype, is_readonly, strides)


def device_of(region: Region) -> tuple[int, int]:
    platform, index = _abi.platform_of(region.device), region.device >> _abi.INDEX_SHIFT
    if platform == _abi.CUDA and region.memory != "pinned":
        return CUDA_MANAGED if region.is_host_visible else CUDA, index
    if region.is_host_visible:
        return CPU, 0
    return ROCM if platform == _abi.HSA else OPENCL, index


def lend(
    buffer: Buffer, device: tuple[int, int], max_version: tuple[int, int] | None, is_copy: bool
) -> object:
    """NumPy describes the memory without touching it, and we put in where it really is."""
    encoding = _dtypes.encoding_if_lacking(buffer.dtype)
    if encoding and buffer.dtype.itemsize in _SAME_SIZE:
        buffer = buffer.viewed(buffer.layout, _dtypes.dtype_of(_SAME_SIZE[buffer.dtype.itemsize]))
    view: Any = buffer.as_numpy()
    capsule = _request(view) if max_version and max_version >= _VERSION else view.__dlpack__()
    tensor, _ = open_capsule(capsule)
    tensor.device_type, tensor.device_id = device
    if encoding:
        tensor.code, tensor.bits, tensor.lanes = encoding
    managed = versioned_tensor(capsule)
    if managed and is_copy:
        managed.flags |= _IS_COPIED
    return capsule
