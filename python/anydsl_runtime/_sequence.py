"""Work that is captured once and replayed."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Iterator, Mapping
from collections.abc import Sequence as Several
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from . import _abi, _native, _stream_state
from ._errors import InvalidArgumentError
from ._foreign import buffer_of, is_array
from ._keepalive import Keepalives
from ._launch import Launch
from ._library import ProcessLocal, call, dispose, in_range, when_collected
from ._region import Region, Use
from ._stream_state import StreamState

if TYPE_CHECKING:
    from ._device import Device

Mode = Literal["r", "w", "rw"]
Order = Literal["parallel", "forward", "backward"]

_MODES = {"r": _abi.READ, "w": _abi.WRITE, "rw": _abi.READ | _abi.WRITE}
_ORDERS = {"parallel": _abi.K_PARALLEL, "forward": _abi.K_FORWARD, "backward": _abi.K_BACKWARD}
_AXES = 3
_MOST_OFFSET = 2**31 - 1


@dataclass(frozen=True)
class Access:
    """What a work item touches of an array: its own element, or the offsets from `lo` to `hi`.

    The offsets are along the grid's axes. `anywhere` is for gathers, atomics and broadcasts.
    """

    mode: Mode
    lo: Several[int] = ()
    hi: Several[int] = ()
    anywhere: bool = False


@dataclass(frozen=True)
class Explanation:
    """How one launch of a sequence runs. Launches of the same `group` are fused."""

    kernel: str
    group: int
    why_split: str | None  #: Why it is not fused with the launch before it.
    fused_ns: int | None  #: The best times so far of all that it may be fused with.
    unfused_ns: int | None


Accesses = Mapping[int | str, Mode | Access | Several[Mode | Access]]


@dataclass
class _Work:
    """A launch, a copy or a fill. Only a launch has a `request`, as `Launch` takes it."""

    keepalives: Keepalives
    uses: Several[Use]
    request: Any
    order: int = _abi.K_PARALLEL
    accesses: Several[tuple[int, Access]] = ()


class _Replay(NamedTuple):
    """What the package must know of all the work."""

    keepalives: Keepalives
    uses: list[Use]
    inputs: list[Region]
    reads_borrowed_memory: bool


def _offsets(what: str, offsets: Several[int]) -> tuple[int, ...]:
    if len(offsets) > _AXES:
        raise InvalidArgumentError(f"{what} has {len(offsets)} axes, but a grid has {_AXES}")
    return tuple(in_range(what, offset, -_MOST_OFFSET, _MOST_OFFSET) for offset in offsets)


def _choice(what: str, name: str, numbers: dict[str, int]) -> int:
    if name not in numbers:
        raise InvalidArgumentError(f"{what} is {name!r}, not one of {[*numbers]}")
    return numbers[name]


class Sequence(ProcessLocal):
    """Launches, copies and fills from `Queue.capture`, for `Queue.replay`. It keeps their arrays.

    Its methods take a launch by its number, which counts only launches, and an argument by its
    number or by the name that the kernel declares.
    """

    def __init__(self, device: Device) -> None:
        self._device, self._handle = device, ctypes.c_uint64()
        call("create_sequence", device.id, self._handle)
        when_collected(self, dispose, "destroy_sequence", self._handle)
        self._work: list[_Work] = []
        self._launches: list[_Work] = []
        self._replay: _Replay | None = None
        self._lock = threading.RLock()

    def _keep(self, keepalives: Keepalives, uses: Several[Use], request: Any) -> None:
        self._work.append(work := _Work(keepalives, uses, request))
        self._launches += [work] * bool(request)
        self._replay = None

    def _number_of(self, launch: int) -> int:
        count = len(self._launches)
        if not -count <= launch < count:
            raise InvalidArgumentError(f"there is no launch {launch}: the sequence has {count}")
        return launch % count

    def _index_of(self, work: _Work, argument: int | str) -> int:
        kernel, values = work.request[:2]
        if not isinstance(argument, str):
            return in_range("the argument", argument, most=len(values) - 1)
        declared = kernel.info(self._device).parameters or ()
        names = [one.name for one in declared if one.kind != "shared"]
        if not argument or argument not in names:
            raise InvalidArgumentError(f"{kernel!r} declares {names}, but no {argument!r}")
        return names.index(argument)

    def _staging(self) -> StreamState:
        """Where an import's producer is waited for."""
        return _stream_state.private_stream(self._device.id, "updates")

    def set_argument(self, launch: int, argument: int | str, value: object) -> None:
        """Changes a number or an array for later replays, but not for queued ones."""
        with self._lock:
            number = self._number_of(launch)
            work = self._launches[number]
            index = self._index_of(work, argument)
            kernel, values, *shape = work.request
            values = (*values[:index], value, *values[index + 1 :])
            packed = Launch(self._staging(), kernel, values, *shape)
            # Another library may have given other memory this time.
            imports = [i for i, one in enumerate(values) if _is_import(one)]
            if imports:
                self._staging().wait()
            old, args = work.keepalives, packed.native.args
            resizes = bool(work.accesses) and is_array(value)
            # Until all is changed, replays may use the old arrays or the new.
            work.keepalives, self._replay = old + packed.keepalives, None
            work.uses = [*work.uses, *packed.uses]
            try:
                if resizes:
                    call("set_sequence_accesses", self._handle, number, work.order, None, 0)
                for i in (index, *imports):
                    details = (args.data[i], args.sizes[i], args.kinds[i])
                    call("set_typed_sequence_argument", self._handle, number, i, *details)
                work.keepalives, work.uses = packed.keepalives, packed.uses
                work.request = (kernel, values, *shape)
            finally:
                if resizes:
                    self._declare(number, work.order, work.accesses)

    def set_accesses(self, launch: int, accesses: Accesses, order: Order = "parallel") -> None:
        """Says what a launch touches of each array, which lets it be fused. It must be true.

        With the order "forward" or "backward", a work item owns a column along the third axis.
        """
        with self._lock:
            number = self._number_of(launch)
            work = self._launches[number]
            listed = [
                (self._index_of(work, argument), one if isinstance(one, Access) else Access(one))
                for argument, given in accesses.items()
                for one in ([given] if isinstance(given, str | Access) else given)
            ]
            self._declare(number, _choice("order", order, _ORDERS), listed)
            work.order, work.accesses = _ORDERS[order], listed

    def _declare(self, number: int, order: int, accesses: Several[tuple[int, Access]]) -> None:
        values = self._launches[number].request[1]
        native = (_abi.Access * len(accesses))()
        for i, (index, access) in enumerate(accesses):
            mode = _choice("the mode", access.mode, _MODES) | _abi.ANYWHERE * access.anywhere
            value, what = values[index], f"argument {index}"
            size = buffer_of(what, value, self._staging()).nbytes if is_array(value) else 0
            offsets = _offsets("lo", access.lo), _offsets("hi", access.hi)
            native[i] = _abi.Access(index, mode, size, *offsets)
        call("set_sequence_accesses", self._handle, number, order, native, len(native))

    def explain(self) -> list[Explanation]:
        """One for each launch. Builds the fused kernels."""
        explanations = []
        for number, work in enumerate(self._launches):
            group, why = ctypes.c_uint32(), ctypes.c_char_p()
            fused, unfused = ctypes.c_uint64(), ctypes.c_uint64()
            call("explain_sequence", self._handle, number, group, why)
            call("get_fusion_times", self._handle, number, fused, unfused)
            reason = why.value.decode(errors="replace") if why.value else None
            times = (fused.value or None, unfused.value or None)
            explanations.append(Explanation(work.request[0].name, group.value, reason, *times))
        return explanations

    def _sum_up(self) -> _Replay:
        writes: dict[Region, bool] = {}
        inputs, reads_borrowed_memory = [], False
        for work in self._work:
            for region, is_written in work.uses:
                if not is_written and region not in writes:
                    inputs.append(region)
                writes[region] = is_written or writes.get(region, False)
                is_source = not work.request and not is_written
                reads_borrowed_memory |= is_source and region.is_borrowed and region.device == 0
        keepalives = [keepalive for work in self._work for keepalive in work.keepalives]
        return _Replay(keepalives, [*writes.items()], inputs, reads_borrowed_memory)

    def __repr__(self) -> str:
        names = [work.request[0].name for work in self._launches]
        others = len(self._work) - len(names)
        return f"<Sequence of {names} and {others} copies or fills, on {self._device!r}>"


def _is_import(value: object) -> bool:
    return is_array(value) and not isinstance(value, _native.Array | np.ndarray)


@contextmanager
def capture(state: StreamState, sequence: Sequence) -> Iterator[Sequence]:
    with state.capturing(sequence._keep):
        call("begin_capture", state.stream, sequence._handle)
        try:
            yield sequence
        finally:
            dispose("end_capture", state.stream)  # Closing the stream has ended it too.


def replay(state: StreamState, sequence: Sequence) -> None:
    if not isinstance(sequence, Sequence):
        raise TypeError(f"replay takes a Sequence, not {type(sequence).__name__}")
    with sequence._lock:
        whole = sequence._replay = sequence._replay or sequence._sum_up()
        for region in whole.inputs:
            region.check_input(is_certain=True)
        state.submit(
            lambda: call("enqueue_sequence", state.stream, sequence._handle),
            whole.keepalives,
            len(sequence._work),
            whole.uses,
        )
    # As after any copy, the program is free to fill its own memory again.
    if whole.reads_borrowed_memory:
        state.synchronize()
