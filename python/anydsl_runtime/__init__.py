"""Kernels, streams and events on CPUs, OpenCL, CUDA and HSA. See docs/guide/python.md."""

from . import _exit
from ._array import Array
from ._benchmark import Timing
from ._device import Device, Queue, Stream, devices, from_dlpack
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
from ._reflection import KernelInfo, ParameterInfo
from ._tune import TuningError, tune
from ._tune_results import Tuning, TuningResults

__all__ = [
    "Array",
    "CallbackError",
    "CancelledError",
    "CompileError",
    "Device",
    "DeviceLostError",
    "DriverError",
    "Error",
    "Event",
    "FileError",
    "InvalidArgumentError",
    "InvalidArtifactError",
    "InvalidHandleError",
    "Kernel",
    "KernelError",
    "KernelInfo",
    "Module",
    "NoDeviceError",
    "NotFoundError",
    "OutOfMemoryError",
    "ParameterInfo",
    "Queue",
    "Stream",
    "Timer",
    "Timing",
    "Tuning",
    "TuningError",
    "TuningResults",
    "UnsupportedError",
    "WaitTimeoutError",
    "devices",
    "from_dlpack",
    "tune",
]

_exit.watch()
