"""Times a kernel over many runs."""

import ctypes
import threading
from concurrent.futures import Future
from dataclasses import dataclass

from . import _abi, _keepalive
from ._errors import Error
from ._launch import Launch
from ._library import call, gate, in_range
from ._stream_state import StreamState

_observe = _abi.Observer(("gate_observe", gate))


@dataclass(frozen=True)
class Timing:
    """The times of a benchmark's runs, each between two events."""

    min_ns: int
    median_ns: int
    mean_ns: int
    max_ns: int
    stddev_ns: int
    iterations: int


def benchmark(state: StreamState, launch: Launch, iterations: int | None) -> Timing:
    """The runtime's call has a thread of its own, so that this one is free to take Ctrl-C."""
    options = _abi.BenchmarkOptions()
    if iterations is not None:
        options.iterations = in_range("iterations", iterations, least=1)
    cancelled, timing = ctypes.c_int(), _abi.Timing()
    outcome: Future[None] = Future()

    def run() -> None:
        # All that the runtime uses must outlast an interruption, and the exit that may follow.
        fence = _keepalive.keep_alive([_keepalive.Keepalive((launch, options, cancelled, timing))])
        try:
            arguments = (launch.native, options, _observe, ctypes.byref(cancelled), timing)
            call("observe_benchmark", state.stream, *arguments)
            outcome.set_result(None)
        except Error as error:
            outcome.set_exception(error)
        finally:
            _keepalive.abandon(fence)

    state.synchronize()
    thread = threading.Thread(target=run, name="anydsl-benchmark", daemon=True)
    try:
        thread.start()
        thread.join()
    finally:
        cancelled.value = 1
        launch.note_uses(state)
    outcome.result()
    return Timing(**{name: getattr(timing, name) for name in Timing.__dataclass_fields__})
