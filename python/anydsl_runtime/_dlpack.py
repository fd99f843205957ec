"""Exchanges arrays with other libraries through DLPack.

No deleter is written in Python, where it could be called during shutdown. An imported capsule is
kept whole, so its own destructor calls the deleter, and NumPy makes the exported ones.
"""

import ctypes
import math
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

import numpy as np

from . import _abi, _stream_state
from ._buffer import Buffer
from ._errors import InvalidArgumentError, UnsupportedError
from ._keepalive import Keepalive
from ._library import call
from ._region import Region

CPU, CUDA, CUDA_HOST, OPENCL, ROCM, CUDA_MANAGED = 1, 2, 3, 4, 10, 13
_VERSION = (1, 0)
_READ_ONLY, _IS_COPIED = 1, 2
_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 5: "complex", 6: "bool"}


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


def _request_from_cuda(
    producer: Any, device: int, consumer: _stream_state.StreamState | None
) -> object:
    """The producer orders a stream of ours after its work, and the consumer waits for that.

    It is not the consumer's own stream, whose handle is to be had only once its callbacks have run.
    """
    relay = _stream_state.private_stream(device, "imports")
    native = _abi.Native()
    call("get_native_handles", relay.stream, native)
    capsule = _request(producer, stream=native.queue)
    if consumer is None:
        relay.wait()
    else:
        consumer.follow_stream(relay)
    return capsule


def _dtype_of(what: str, tensor: Tensor) -> np.dtype[Any]:
    name = f"{_TYPE_NAMES.get(tensor.code)}{tensor.bits}".replace("bool8", "bool")
    # NumPy's wider floats are C's long double, and not IEEE's.
    if tensor.lanes == 1 and name in np.sctypeDict and name not in ("float128", "complex256"):
        return np.dtype(name)
    raise TypeError(
        f"{what} has a type that NumPy lacks: "
        f"DLPack code {tensor.code}, {tensor.bits} bits, {tensor.lanes} lanes"
    )


def _is_contiguous(tensor: Tensor, shape: tuple[int, ...]) -> bool:
    if not tensor.strides or 0 in shape:
        return True
    return all(
        extent == 1 or tensor.strides[axis] == math.prod(shape[axis + 1 :])
        for axis, extent in enumerate(shape)
    )


def is_on_host(producer: Any) -> bool:
    return producer.__dlpack_device__()[0] in (CPU, CUDA_HOST)


def borrow(what: str, producer: Any, consumer: _stream_state.StreamState | None) -> Buffer:
    """Its contents are ready for `consumer`'s later work, or with None, for all work."""
    device_type, index = producer.__dlpack_device__()
    if is_on_host(producer):
        device, capsule = _abi.HOST, _request(producer)
    elif device_type in (CUDA, CUDA_MANAGED):
        device = _abi.CUDA | index << _abi.INDEX_SHIFT
        capsule = _request_from_cuda(producer, device, consumer)
    else:
        raise UnsupportedError(
            f"{what} is on DLPack device type {device_type}; only the CPU and CUDA are supported"
        )
    tensor, is_readonly = open_capsule(capsule)
    shape = tuple(tensor.shape[axis] for axis in range(tensor.ndim))
    dtype = _dtype_of(what, tensor)
    if not _is_contiguous(tensor, shape):
        raise InvalidArgumentError(f"{what} is not C-contiguous")
    memory = "unified" if device_type == CUDA_MANAGED else "device"
    address = (tensor.data or 0) + tensor.byte_offset
    region = Region(
        device, memory, [Keepalive(capsule, address, math.prod(shape) * dtype.itemsize)]
    )
    return Buffer(region, address, shape, dtype, is_readonly)


def device_of(region: Region) -> tuple[int, int]:
    platform, index = _abi.platform_of(region.device), region.device >> _abi.INDEX_SHIFT
    if platform == _abi.CUDA and region.memory != "pinned":
        return CUDA_MANAGED if region.is_host_visible else CUDA, index
    if region.is_host_visible:
        return CPU, 0
    return OPENCL if platform == _abi.OPENCL else ROCM, index


def lend(
    buffer: Buffer, device: tuple[int, int], max_version: tuple[int, int] | None, is_copy: bool
) -> object:
    """NumPy describes the memory without touching it, and we put in where it really is."""
    view: Any = buffer.as_numpy()
    capsule = _request(view) if max_version and max_version >= _VERSION else view.__dlpack__()
    tensor, _ = open_capsule(capsule)
    tensor.device_type, tensor.device_id = device
    managed = versioned_tensor(capsule)
    if managed and is_copy:
        managed.flags |= _IS_COPIED
    return capsule
