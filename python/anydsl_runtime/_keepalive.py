"""Keeps borrowed memory alive until the work that uses it is over, and then lets go of it.

Finalizers and signal handlers can enter this code at any point, and a fork can cut it off, so it
takes no locks. Each step on a shared container is atomic, and is safe to lose a race with.
"""

import atexit
import os
import threading
import time
from collections import deque
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

from . import _callbacks, _native
from ._abi import NO_TIME
from ._errors import Error
from ._library import call, dispose, keep_forever

#: Queueing more borrowed memory waits while a stream, with the closed ones, holds this much.
MAX_KEPT_BYTES = 2**30
#: With the work until the next fence, this is just under what a stream of the runtime takes
#: before it waits, where Ctrl-C has no effect.
MAX_LOAD = 13_500
#: A record takes this much room in a stream, where other commands take 1.
RECORD_LOAD = 2
#: For waits that must not report a failure, as those of the runtime would.
POLL_S = 0.001
_REAPER_POLL_S = 0.01


class Keepalive(NamedTuple):
    """A reference to the owner of borrowed memory. Those with one key count as the same memory."""

    owner: object
    key: int = 0
    nbytes: int = 0
    written: range | None = None  # The addresses that the work may write.
    pointer: int = 0  # A bare address, around which it may write anything.


Keepalives = list[Keepalive]


class Fence:
    """A point in a stream, with what the work just before it has borrowed."""

    __slots__ = ("event", "keepalives", "total_bytes", "total_load")

    def __init__(self, keepalives: Keepalives) -> None:
        self.keepalives = keepalives
        self.event = self.total_bytes = self.total_load = 0


_unplaced: set[Fence] = set()
_busy: set["FenceQueue"] = set()
_with_lost_writes: set["FenceQueue"] = set()
keep_forever(_unplaced)
keep_forever(_busy)


def keep_alive(keepalives: Keepalives) -> Fence:
    """Keeps the memory alive until the fence is abandoned, or placed and passed."""
    fence = Fence(keepalives)
    _unplaced.add(fence)
    return fence


def abandon(fence: Fence) -> None:
    _unplaced.discard(fence)


def is_done(device: int, event: int) -> bool:
    """Reports no failure. An event that is gone, or is the parent's, has nothing to wait for."""
    try:
        return bool(call("check_event", device, event))
    except Error:
        return True


def busy() -> list["FenceQueue"]:
    return list(_busy)


def overlap(first: range, second: range) -> bool:
    return max(first.start, second.start) < min(first.stop, second.stop)


def writers_of(addresses: range, whole: range) -> list[tuple["FenceQueue", Fence]]:
    """The fences of the unfinished work that may write these addresses of the array `whole`."""
    writers = [
        (fences, fence)
        for fences in busy()
        for place, fence in fences.writes.copy().items()
        if (overlap(place, addresses) if isinstance(place, range) else place in whole)
    ]
    unfinished = [writer for writer in writers if not is_done(writer[0].device, writer[1].event)]
    for fences in {fences for fences, _ in writers}:
        fences.collect()  # For `failed_writers_of`.
    return unfinished


def failed_writers_of(addresses: range) -> list["FenceQueue"]:
    """The streams on which work that should have written these addresses failed."""
    return [
        fences
        for fences in _with_lost_writes.copy()
        if any(overlap(lost, addresses) for lost in fences.lost_writes.copy())
    ]


def _has_failed(device: int, event: int) -> bool:
    """For an event that is done. Reports nothing."""
    with suppress(Error):
        return bool(call("query_ns_event", device, event, event) == NO_TIME)
    return False


class FenceQueue(_native.Stream):
    """The fences of one stream, oldest first. The totals count from the stream's creation."""

    def __init__(self, device: int, stream: int) -> None:
        super().__init__(device, stream, deque())
        self._last_fence_of: dict[int, Fence] = {}
        self._total_bytes = self._fenced_load = 0
        #: The last fence of each range that is written, and of each bare pointer.
        self.writes: dict[range | int, Fence] = {}
        self.lost_writes: set[range] = set()

    def _new_bytes(self, keepalives: Keepalives) -> int:
        return sum(
            keepalive.nbytes for keepalive in keepalives if keepalive.key not in self._last_fence_of
        )

    def keeps_memory(self) -> bool:
        return bool(self._last_fence_of)

    def keeps_any(self, keepalives: Keepalives) -> bool:
        return any(keepalive.key in self._last_fence_of for keepalive in keepalives)

    def _unfinished(self) -> tuple[int, int]:
        """The bytes and the load of the work whose fences the stream has not passed."""
        try:
            oldest = self.fences[0]
        except IndexError:
            return 0, 0
        load = self._fenced_load + self.load - oldest.total_load
        return self._total_bytes - oldest.total_bytes, load

    def _is_full(self, keepalives: Keepalives) -> bool:
        kept_bytes, load = self._unfinished()
        if load > MAX_LOAD:
            return True
        if self._new_bytes(keepalives) == 0:
            return False
        # Else a program that makes a stream for each step would have no bound.
        kept_bytes += sum(other._unfinished()[0] for other in busy() if other.is_closed)
        return kept_bytes >= MAX_KEPT_BYTES

    def open_fence(self, keepalives: Keepalives) -> Fence:
        """Comes before queueing work, so that no interruption can let its memory be freed."""
        # As in the runtime: what a callback would wait for may be waiting for it.
        while _callbacks.served.stream is None:
            self.collect()
            if not self._is_full(keepalives):
                break
            time.sleep(POLL_S)
        return keep_alive(keepalives)

    def abandon(self, fence: Fence) -> None:
        abandon(fence)

    def place(self, fence: Fence) -> None:
        """Comes after queueing, and may be repeated. If it fails, the memory is kept for good."""
        fence.event = call("create_event", self.device)
        call("record_event", self.stream, fence.event)
        fence.total_bytes, fence.total_load = self._total_bytes, self._fenced_load
        self._total_bytes += self._new_bytes(fence.keepalives)
        self._fenced_load += self.load + RECORD_LOAD
        self.load = 0
        self._last_fence_of.update((keepalive.key, fence) for keepalive in fence.keepalives)
        for keepalive in fence.keepalives:
            if keepalive.written or keepalive.pointer:
                self.writes[keepalive.written or keepalive.pointer] = fence
        self.fences.append(fence)
        if self not in _busy:
            _busy.add(self)
            _reaper.wake()
        _unplaced.discard(fence)

    def collect(self) -> None:
        """Lets go of what the stream has passed."""
        while self.fences:
            # Either error means that another thread has taken the fence.
            with suppress(IndexError, ValueError):
                fence = self.fences[0]
                if not is_done(self.device, fence.event):
                    return
                self._forget(fence)
                self.fences.remove(fence)
                dispose("destroy_event", self.device, fence.event)

    def _forget(self, fence: Fence) -> None:
        for keepalive in fence.keepalives:
            if self._last_fence_of.get(keepalive.key) is fence:
                self._last_fence_of.pop(keepalive.key, None)
            if self.writes.get(keepalive.written or keepalive.pointer) is fence:
                self.writes.pop(keepalive.written or keepalive.pointer, None)
        written = [keepalive.written for keepalive in fence.keepalives if keepalive.written]
        if written and _has_failed(self.device, fence.event):
            self.has_failed = True
            self.lost_writes.update(written)
            _with_lost_writes.add(self)
        fence.keepalives = []

    def forget_lost_writes(self) -> None:
        self.lost_writes.clear()
        _with_lost_writes.discard(self)

    def collect_and_unlist(self) -> None:
        self.collect()
        if not self.fences:
            _busy.discard(self)
            if self.fences:
                _busy.add(self)


def collect_all() -> None:
    for fences in busy():
        fences.collect_and_unlist()


class _Reaper:
    """The thread that lets go of memory while the program neither queues nor waits."""

    def __init__(self) -> None:
        self._wakings: SimpleQueue[None] = SimpleQueue()
        self._unstarted = [threading.Thread(target=self._run, name="anydsl-reaper", daemon=True)]
        self.stopped = False

    def wake(self) -> None:
        if self._wakings.empty():
            self._wakings.put(None)
        # The first caller takes the thread. None can be started during shutdown.
        with suppress(IndexError, RuntimeError):
            self._unstarted.pop().start()

    def _run(self) -> None:
        while not self.stopped:
            if not _busy:
                self._wakings.get()
            collect_all()
            time.sleep(_REAPER_POLL_S)


_reaper = _Reaper()


def _stop_reaper() -> None:
    _reaper.stopped = True


def _restart_in_child() -> None:
    """What was queued runs in the parent only, so every fence counts as passed."""
    global _reaper
    _reaper = _Reaper()
    collect_all()


atexit.register(_stop_reaper)
os.register_at_fork(after_in_child=_restart_in_child)
