"""Runs Python functions on the runtime's threads, for as long as the interpreter lives."""

import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable

from . import _abi, _native
from ._errors import CallbackError, CancelledError, Error
from ._library import call, gate, keep_forever

# Ample for a thread that has passed the gate to reach the interpreter, which can then stop it.
_ENTRY_GRACE_S = 0.5
_EXIT_POLL_S = 0.005


class _Served(threading.local):
    """Whose callback this thread is running."""

    device: int | None = None
    stream: int | None = None


served = _Served()
#: By ticket: the stream, its device's default stream, and the function.
_queued: dict[int, tuple[_native.Stream, _native.Stream, Callable[[], object]]] = {}
#: By stream: the device, and the ticket and exception of the first that no wait has raised.
_failures: dict[int, tuple[int, int, BaseException]] = {}
#: By ticket, when each began that is running.
_running: dict[int, float] = {}
_closed = False


def _run(ticket: int) -> None:
    if ticket not in _queued:
        return
    state, default, function = _queued[ticket]
    served.device, served.stream = state.device, state.stream
    _running[ticket] = time.monotonic()
    try:
        function()
    except BaseException as exception:  # noqa: BLE001 - The next wait raises it.
        _failures.setdefault(state.stream, (state.device, ticket, exception))
        state.has_failed = default.has_failed = True
    finally:
        served.device = served.stream = None
        _running.pop(ticket, None)
        _queued.pop(ticket, None)


_entrance = _abi.Callback(_run)
_enter = _abi.Callback(("gate_enter", gate))
keep_forever(_entrance)


def enqueue(
    state: _native.Stream, default: _native.Stream, ticket: int, function: Callable[[], object]
) -> None:
    if _closed:
        raise CancelledError("the interpreter is shutting down, so the callback would never run")
    _queued[ticket] = (state, default, function)
    try:
        call("enqueue_callback", state.stream, _enter, ticket)
    except Error:
        del _queued[ticket]
        raise


def raise_failure(stream: int, before_ticket: float) -> None:
    failure = _failures.get(stream)
    if failure and failure[1] < before_ticket and _failures.pop(stream, None):
        raise CallbackError(f"a callback raised {failure[2]!r}") from failure[2]


def raise_any_failure(device: int) -> None:
    for stream, failure in _failures.copy().items():
        if failure[0] == device:
            raise_failure(stream, math.inf)


def streams_with_queued() -> set[int]:
    return {state.stream for state, _, _ in _queued.copy().values()}


def running_since() -> float:
    """When the latest callback began that is still running. Infinite if none is."""
    return max(_running.copy().values(), default=math.inf)


def close() -> None:
    """Lets no more callbacks into the interpreter, and tells what has become of the others."""
    global _closed
    _closed = True
    deadline = time.monotonic() + _ENTRY_GRACE_S
    while gate.gate_close() > 0 and time.monotonic() < deadline:
        time.sleep(_EXIT_POLL_S)
    if _queued:
        print(f"anydsl: exiting with {len(_queued)} unfinished callbacks", file=sys.stderr)
    for _, _, exception in _failures.copy().values():
        print("anydsl: a callback failed, and nothing waited for it:", file=sys.stderr)
        traceback.print_exception(exception)


def _open() -> None:
    _queued.clear()
    _running.clear()
    _failures.clear()
    gate.gate_open(_entrance)


_open()
os.register_at_fork(after_in_child=_open)
