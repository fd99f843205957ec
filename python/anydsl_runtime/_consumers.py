"""Keeps exported CUDA memory until its consumers' streams are done with it.

A consumer calls DLPack's deleter without waiting. Its stream may be destroyed by then, so nothing
can be recorded there. Instead, a stream of ours waits for the whole context, and the runtime keeps
memory that is released while one of its streams is busy.
"""

import ctypes
import functools
from contextlib import suppress

from . import _abi, _cuda, _keepalive, _stream_state
from ._errors import Error
from ._library import call, when_collected
from ._region import Region


def _enqueue(
    waiter: _stream_state.StreamState, function: str, argument: ctypes.c_void_p | None
) -> None:
    """The stream's thread calls the driver itself, and so needs no interpreter."""
    callback = ctypes.cast(getattr(_cuda.driver(), function), _abi.Callback)
    call("enqueue_callback", waiter.stream, callback, argument)


@functools.cache
def _waiter(device: int) -> _stream_state.StreamState:
    """A stream whose thread has the device's context."""
    waiter = _stream_state.private_stream(device, "exports")
    _enqueue(waiter, "cuCtxPushCurrent_v2", _cuda.context_of(device))
    return waiter


def _keep_until_passed(state: _stream_state.StreamState, keepalives: _keepalive.Keepalives) -> None:
    """The runtime does not know of memory that we have borrowed in turn."""
    if keepalives:
        with suppress(Error):  # A lost device, or the parent's after a fork.
            state.place(_keepalive.keep_alive(keepalives))


def _wait_for_context(waiter: _stream_state.StreamState, keepalives: _keepalive.Keepalives) -> None:
    with suppress(Error):
        _enqueue(waiter, "cuCtxSynchronize", None)
    _keep_until_passed(waiter, keepalives)


def note_export(region: Region, stream: object) -> None:
    """Finalizers run newest first, so these come before the region's release."""
    if stream in _cuda.NULL_STREAMS:
        if not region.is_on_null_stream:
            when_collected(
                region,
                _keep_until_passed,
                _stream_state.default_stream(region.device),
                region.keepalives,
            )
        region.is_on_null_stream, region.source_id = True, 0
    elif not region.is_on_other_streams:
        when_collected(region, _wait_for_context, _waiter(region.device), region.keepalives)
        region.is_on_other_streams = True
