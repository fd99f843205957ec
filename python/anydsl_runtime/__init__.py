"""Kernels, streams and events on CPUs, OpenCL, CUDA and HSA. See docs/guide/python.md."""

from . import _exit
from ._array import Array
from ._artifact import Artifact, compile
from ._benchmark import Hook, Timing
from ._device import Device, Queue, Stream, default_device, devices, from_dlpack
from ._errors import (
    CallbackError,
    CancelledError,
    CompileError,
    DeviceLostError,
    DriverError,
    Error,
    FileError,
    InvalidArgumentError,
    InvalidArtifactError,
    InvalidHandleError,
    KernelError,
    NoDeviceError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
    WaitTimeoutError,
)
from ._event import Event, Timer
from ._kernel import Kernel, Module
from ._library import library
from ._packed import PackedResult
from ._reflection import KernelInfo, ParameterInfo
from ._resources import (
    CacheStats,
    Limits,
    NativeHandles,
    PoolStats,
    cache_stats,
    set_cache_directory,
    trim_cache,
)
from ._sequence import Access, Explanation, Sequence
from ._trace import Trace, trace
from ._tune import TuningError, tune
from ._tune_results import Tuning, TuningResults

__all__ = [
    "Access",
    "Array",
    "Artifact",
    "CacheStats",
    "CallbackError",
    "CancelledError",
    "CompileError",
    "Device",
    "DeviceLostError",
    "DriverError",
    "Error",
    "Event",
    "Explanation",
    "FileError",
    "Hook",
    "InvalidArgumentError",
    "InvalidArtifactError",
    "InvalidHandleError",
    "Kernel",
    "KernelError",
    "KernelInfo",
    "Limits",
    "Module",
    "NativeHandles",
    "NoDeviceError",
    "NotFoundError",
    "OutOfMemoryError",
    "PackedResult",
    "ParameterInfo",
    "PoolStats",
    "Queue",
    "Sequence",
    "Stream",
    "Timer",
    "Timing",
    "Trace",
    "Tuning",
    "TuningError",
    "TuningResults",
    "UnsupportedError",
    "WaitTimeoutError",
    "cache_stats",
    "compile",
    "default_device",
    "devices",
    "from_dlpack",
    "library",
    "set_cache_directory",
    "trace",
    "trim_cache",
    "tune",
]

_exit.watch()
