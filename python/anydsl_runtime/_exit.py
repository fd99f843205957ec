"""Finishes queued host work and callbacks while the interpreter and its objects still exist."""

import atexit
import functools
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from . import _abi, _callbacks, _keepalive, _stream_state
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
        time.sleep(_keepalive.POLL_S)


def _finish(state: _stream_state.StreamState) -> bool:
    """Whether it got to the end. Reports no failure: a later handler may, or else the runtime."""
    if state.is_closed:
        _wait_while(lambda: not state.is_over())
        return state.is_over()
    event = call("create_event", state.device)
    try:
        call("record_event", state.stream, event)
        _wait_while(lambda: not _keepalive.is_done(state.device, event))
        return _keepalive.is_done(state.device, event)
    finally:
        dispose("destroy_event", state.device, event)


def _print_failure(state: _stream_state.StreamState) -> None:
    try:
        state.wait()
    except Error as error:
        print("anydsl: queued work failed, and nothing waited for it:", file=sys.stderr)
        traceback.print_exception(error.__cause__ or error)


def _was_interrupted() -> bool:
    return isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)


def _finish_queued_work(is_last_chance: bool = False) -> None:
    if _was_interrupted():
        return
    with_callbacks = _callbacks.streams_with_queued()
    for state in _stream_state.all_states():
        if state.device == _abi.HOST or state.stream in with_callbacks or state.keeps_memory():
            with suppress(Error):
                if _finish(state) and is_last_chance:
                    _print_failure(state)


def _close() -> None:
    try:
        _finish_queued_work()
        # Callbacks may queue more callbacks without end.
        deadline = time.monotonic() + _timeout_s() * (not _was_interrupted())
        _wait_while(lambda: _callbacks.streams_with_queued() and time.monotonic() < deadline)
    finally:
        _callbacks.close()


def watch() -> None:
    # No public hook comes after the program's threads have ended and before the handlers that
    # close files and remove temporary folders. A process of `multiprocessing` calls this one too.
    join_threads = threading._shutdown  # type: ignore[attr-defined]

    def finish_after_threads() -> None:
        join_threads()
        processes = sys.modules.get("multiprocessing")
        _finish_queued_work(is_last_chance=bool(processes and processes.parent_process()))

    threading._shutdown = finish_after_threads  # type: ignore[attr-defined]
    atexit.register(_close)
    os.register_at_fork(after_in_child=_exit_time.cache_clear)
