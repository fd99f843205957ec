"""Devices' limits and pools, and the kernel cache."""

import ctypes
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from . import _abi
from ._library import c_string, call, in_range

MOST_BYTES = 2**64 - 1


@dataclass(frozen=True)
class Limits:
    """What a device allows. A kernel may allow a smaller block."""

    memory_bytes: int
    shared_bytes: int  #: For each block.
    block_items: int
    block: tuple[int, ...]  #: Work items along each axis of a block.
    blocks: tuple[int, ...]  #: Blocks along each axis of a grid.


@dataclass(frozen=True)
class PoolStats:
    """The state of a device's pool, which keeps released memory for later arrays."""

    live_bytes: int
    peak_bytes: int
    pending_bytes: int  #: Released, but queued work may still use them.
    cached_bytes: int
    limit_bytes: int  #: The cap on `cached_bytes`.
    hits: int
    misses: int


@dataclass(frozen=True)
class CacheStats:
    """Where the kernel cache is, if anywhere, and what it holds."""

    directory: Path | None
    entries: int
    bytes: int
    limit_bytes: int


class NativeHandles(NamedTuple):
    """The driver's objects behind a stream, such as a `cl_command_queue` or a `CUstream`."""

    queue: int
    context: int
    device: int


def as_dataclass(kind: Any, native: ctypes.Structure) -> Any:
    return kind(*(getattr(native, field.name) for field in fields(kind)))


def limits_of(device: int) -> Limits:
    values, value = [], ctypes.c_uint64()
    for limit in range(len(_abi.LIMITS)):
        call("get_device_limit", device, _abi.Limit(limit), value)
        values.append(value.value)
    memory, shared, items, *axes = values
    return Limits(memory, shared, items, tuple(axes[:3]), tuple(axes[3:]))


def pool_stats_of(device: int) -> PoolStats:
    native = _abi.PoolStats()
    call("get_pool_stats", device, native)
    stats: PoolStats = as_dataclass(PoolStats, native)
    return stats


def native_handles_of(stream: int) -> NativeHandles:
    native = _abi.Native()
    call("get_native_handles", stream, native)
    return NativeHandles(native.queue or 0, native.context or 0, native.device or 0)


def cache_stats() -> CacheStats:
    """Measures the kernel cache."""
    native, folder = _abi.CacheStats(), os.fsdecode(call("get_cache_directory"))
    call("get_cache_stats", native)
    directory = Path(folder) if folder else None
    return CacheStats(directory, native.entries, native.bytes, native.limit_bytes)


def trim_cache(keep_bytes: int = 0) -> None:
    """Removes the least recently used entries of the kernel cache."""
    call("trim_cache", in_range("keep_bytes", keep_bytes, most=MOST_BYTES))


def set_cache_directory(folder: str | os.PathLike[str] | None) -> None:
    """Moves later builds to another kernel cache. None restores the default."""
    call("set_cache_directory", c_string("the folder", os.path.abspath(folder)) if folder else None)
