"""Keeps exported CUDA memory until its consumers' streams are done with it.

A consumer calls DLPack's deleter without waiting. Its stream may be destroyed by then, so nothing
can be recorded there. Instead, a stream of ours waits for the whole context, and the runtime keeps
memory that is released while one of its streams is busy.
"""

import ctypes
import functools
from contextlib import suppress

from . import _abi, _holds, _ledger
from ._block import Block
from ._errors import DriverError, Error
from ._library import call, when_collected

#: DLPack's values of `stream` for CUDA's NULL stream, which is the device's default stream.
_NULL_STREAMS = (None, 0, 1)


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _enqueue(waiter: _ledger.Ledger, function: str, argument: ctypes.c_void_p | None) -> None:
    """The stream's thread calls the driver itself, and so needs no interpreter."""
    callback = ctypes.cast(getattr(_driver(), function), _abi.Callback)
    call("enqueue_callback", waiter.stream, callback, argument)


@functools.cache
def _waiter(device: int) -> _ledger.Ledger:
    """A stream whose thread has the device's context."""
    handle, context = ctypes.c_int(), ctypes.c_void_p()
    result = _driver().cuDeviceGet(ctypes.byref(handle), device >> _abi.INDEX_SHIFT)
    result = result or _driver().cuDevicePrimaryCtxRetain(ctypes.byref(context), handle)
    if result:
        raise DriverError(f"the CUDA driver gave error {result} for device {device}'s context")
    waiter = _ledger.private_stream(device, "exports")
    _enqueue(waiter, "cuCtxPushCurrent_v2", context)
    return waiter


def _hold(ledger: _ledger.Ledger, loans: _holds.Loans) -> None:
    """The runtime does not know of memory that we have borrowed in turn."""
    if loans:
        with suppress(Error):  # A lost device, or the parent's after a fork.
            ledger.place(_holds.hold(loans))


def _wait_for_context(waiter: _ledger.Ledger, loans: _holds.Loans) -> None:
    with suppress(Error):
        _enqueue(waiter, "cuCtxSynchronize", None)
    _hold(waiter, loans)


def note_export(block: Block, stream: object) -> None:
    """Finalizers run newest first, so these come before the block's release."""
    if stream in _NULL_STREAMS:
        if not block.is_on_null_stream:
            when_collected(block, _hold, _ledger.default_stream(block.device), block.loans)
        block.is_on_null_stream = True
    elif not block.is_on_other_streams:
        when_collected(block, _wait_for_context, _waiter(block.device), block.loans)
        block.is_on_other_streams = True
