"""The CUDA driver, for what concerns other libraries' memory and streams."""

import ctypes
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_void_p

from . import _abi, _stream_state
from ._errors import DriverError, NoDeviceError
from ._library import call, last_error

#: Other libraries' numbers for CUDA's NULL stream, which is the device's default stream.
NULL_STREAMS = (None, 0, 1)
_MEMORY_TYPE, _IS_MANAGED, _DEVICE_ORDINAL = 2, 8, 9
_HOST_MEMORY = 1
_EVENT_DISABLE_TIMING = 2


@functools.cache
def driver() -> ctypes.CDLL:
    if call("device_count", _abi.CUDA) == 0:
        raise NoDeviceError(last_error())
    return ctypes.CDLL("libcuda.so.1")


def _call(function: str, *arguments: object) -> None:
    if result := getattr(driver(), function)(*arguments):
        raise DriverError(f"{function} gave error {result}")


@functools.cache
def context_of(device: int) -> c_void_p:
    handle, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(handle), device >> _abi.INDEX_SHIFT)
    _call("cuDevicePrimaryCtxRetain", byref(context), handle)
    return context


@contextmanager
def _current(device: int) -> Iterator[None]:
    _call("cuCtxPushCurrent_v2", context_of(device))
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", byref(c_void_p()))


def locate(address: int, likely_device: int) -> tuple[int, str] | None:
    """The device and the kind of memory, or None if the driver does not know the address."""
    attributes = (c_int * 3)(_MEMORY_TYPE, _IS_MANAGED, _DEVICE_ORDINAL)
    kind, is_managed, index = answers = c_int(), c_int(), c_int()
    places = (c_void_p * 3)(*map(ctypes.addressof, answers))
    with _current(likely_device):
        _call("cuPointerGetAttributes", len(answers), attributes, places, c_void_p(address))
    if not kind.value:
        return None
    memory = "unified" if is_managed else "pinned" if kind.value == _HOST_MEMORY else "device"
    return _abi.CUDA | index.value << _abi.INDEX_SHIFT, memory


@contextmanager
def relay(device: int, consumer: _stream_state.StreamState | None) -> Iterator[int]:
    """Gives a stream to order after a producer's work. `consumer`, or else this thread, follows it.

    It is not the consumer's own stream, whose handle is to be had only once its callbacks have run.
    """
    state = _stream_state.private_stream(device, "imports")
    native = _abi.Native()
    call("get_native_handles", state.stream, native)
    yield native.queue
    if consumer is None or consumer.capture:
        state.wait()
    else:
        consumer.follow_stream(state)


def follow_producer(device: int, stream: int, consumer: _stream_state.StreamState | None) -> None:
    with relay(device, consumer) as queue, _current(device):
        event = c_void_p()
        _call("cuEventCreate", byref(event), _EVENT_DISABLE_TIMING)
        try:
            _call("cuEventRecord", event, c_void_p(stream))
            _call("cuStreamWaitEvent", c_void_p(queue), event, 0)
        finally:
            _call("cuEventDestroy_v2", event)
