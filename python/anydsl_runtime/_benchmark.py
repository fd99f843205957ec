"""Times a kernel over many runs."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from . import _abi, _keepalive
from ._artifact import loaded_file
from ._kernel import Kernel
from ._launch import Launch
from ._library import call, gate, in_range
from ._resources import as_dataclass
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


@dataclass(frozen=True)
class Hook:
    """An untimed kernel for a benchmark's `setup` or `cleanup`. A name is of the timed one's module.

    It takes the first `arguments` of the timed kernel: by default as many as it declares, or all.
    """

    kernel: Kernel | str
    items: int = 1
    every_run: bool = False
    arguments: int | None = None


#: A function is called for each run.
Step = Hook | Kernel | str | Callable[[], object] | None


def _native_hook(step: Step, timed: Kernel, launch: Launch, device: int) -> _abi.Hook:
    if step is None or callable(step):
        return _abi.Hook()
    hook = step if isinstance(step, Hook) else Hook(step)
    kernel = timed.module.kernel(hook.kernel) if isinstance(hook.kernel, str) else hook.kernel
    if not isinstance(kernel, Kernel):
        raise TypeError(f"setup and cleanup take a kernel or a function, not {step!r}")
    count, info = hook.arguments, kernel._function(device).info
    if count is None and info and info.parameters is not None:
        count = sum(one.kind != "shared" for one in info.parameters)
    elif count is None:
        count = launch.native.args.count if kernel._parameters is None else len(kernel._parameters)
    return _abi.Hook(
        None if kernel._code is timed._code else loaded_file(kernel, device),
        kernel._name,
        in_range("arguments", count),
        in_range("items", hook.items, least=1),
        hook.every_run,
    )


def benchmark(
    state: StreamState,
    kernel: Kernel,
    launch: Launch,
    iterations: int | None,
    setup: Step,
    cleanup: Step,
) -> Timing:
    """The runtime's call has a thread of its own, so that this one is free to take Ctrl-C."""
    hooks = (_native_hook(step, kernel, launch, state.device) for step in (setup, cleanup))
    options = _abi.BenchmarkOptions(*hooks)
    if iterations is not None:
        options.iterations = in_range("iterations", iterations, least=1)
    cancelled, timing = ctypes.c_int(), _abi.Timing()
    outcome: Future[None] = Future()

    def fail(exception: BaseException) -> None:
        cancelled.value = 1
        if not outcome.done():
            outcome.set_exception(exception)

    def calling(function: Callable[[], object]) -> Callable[..., int]:
        def call_back(*details: object) -> int:
            try:
                if not cancelled:
                    function()
            except BaseException as exception:  # noqa: BLE001 - The caller's thread raises it.
                fail(exception)
            return cancelled.value

        return call_back

    prepare = _abi.Preparer(calling(setup)) if callable(setup) else _abi.Preparer()
    observe = _abi.Observer(calling(cleanup)) if callable(cleanup) else _observe
    arguments = (launch.native, options, prepare, observe, ctypes.byref(cancelled), timing)

    def run() -> None:
        # All that the runtime uses must outlast an interruption, and the exit that may follow.
        fence = _keepalive.keep_alive([_keepalive.Keepalive((launch, arguments))])
        try:
            call("control_benchmark", state.stream, *arguments)
            outcome.set_result(None)
        except Exception as error:  # noqa: BLE001 - Likewise.
            fail(error)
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
    result: Timing = as_dataclass(Timing, timing)
    return result
