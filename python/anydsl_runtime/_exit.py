"""Finishes queued host work and callbacks while the interpreter and its objects still exist."""

import atexit
import functools
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from . import _abi, _callbacks, _holds, _ledger
from ._errors import Error
from ._library import call, dispose

_DEFAULT_TIMEOUT_S = 10


def _timeout_s() -> int:
    """As in the runtime, which warns of a malformed value."""
    with suppress(ValueError):
        return int(os.environ.get("ANYDSL_EXIT_TIMEOUT", ""))
    return _DEFAULT_TIMEOUT_S


@functools.cache
def _exit_time() -> float:
    return time.monotonic()


def _wait_while(condition: Callable[[], object]) -> None:
    """Gives up once a callback is stuck, which may be waiting for this thread."""
    while condition():
        since = max(_callbacks.running_since(), _exit_time())
        if time.monotonic() - since > _timeout_s():
            return
        time.sleep(_holds.POLL_S)


def _finish(ledger: _ledger.Ledger) -> None:
    """Reports no failure: a later handler may, and else the runtime does."""
    if ledger.is_closed:
        _wait_while(lambda: not ledger.is_over())
        return
    event = call("create_event", ledger.device)
    try:
        call("record_event", ledger.stream, event)
        _wait_while(lambda: not _holds.is_done(ledger.device, event))
    finally:
        dispose("destroy_event", ledger.device, event)


def _was_interrupted() -> bool:
    return isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)


def _finish_queued_work() -> None:
    if _was_interrupted():
        return
    with_callbacks = _callbacks.streams_with_queued()
    for ledger in _ledger.all_ledgers():
        if ledger.device == _abi.HOST or ledger.stream in with_callbacks or ledger.holds_memory():
            with suppress(Error):
                _finish(ledger)


def _close() -> None:
    try:
        _finish_queued_work()
        # Callbacks may queue more callbacks without end.
        deadline = time.monotonic() + _timeout_s() * (not _was_interrupted())
        _wait_while(lambda: _callbacks.streams_with_queued() and time.monotonic() < deadline)
    finally:
        _callbacks.close()


def watch() -> None:
    atexit.register(_close)
    # This hook, which concurrent.futures uses too, comes before the handlers that close files and
    # remove temporary folders. It also runs at the end of a process of `multiprocessing`.
    with suppress(RuntimeError):  # The exit has begun.
        threading._register_atexit(_finish_queued_work)  # type: ignore[attr-defined]
    os.register_at_fork(after_in_child=_exit_time.cache_clear)
