"""The part of anydsl_runtime.h that the package uses. A test compares it with the header."""

import ctypes
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

from . import _errors

HOST, CUDA, OPENCL, HSA = range(4)
ARG_VALUE, ARG_POINTER, ARG_STRUCT, ARG_CONST_POINTER = range(4)
PARAMETER_ANY, PARAMETER_VALUE, PARAMETER_POINTER, PARAMETER_SHARED = range(4)
READ, WRITE, ANYWHERE = 1, 2, 4
K_PARALLEL, K_FORWARD, K_BACKWARD = range(3)
PACKED_INT, PACKED_FLOAT, PACKED_HANDLE, PACKED_NULL, PACKED_DTYPE = 0, 2, 3, 4, 5
PACKED_DEVICE, PACKED_TENSOR, PACKED_STRING, PACKED_BYTES, PACKED_BOOL = 6, 7, 11, 12, 15
INDEX_SHIFT = 4
NO_TIME = 2**64 - 1

#: In the order of their numbers.
TYPES = (
    *("unknown", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "record"),
)

LIMITS = (
    *("MEMORY_BYTES", "SHARED_BYTES", "BLOCK_ITEMS"),
    *("BLOCK_X", "BLOCK_Y", "BLOCK_Z", "BLOCKS_X", "BLOCKS_Y", "BLOCKS_Z"),
)

#: In the order of their statuses, from 1.
ERRORS: dict[str, type[_errors.Error]] = {
    "INVALID_ARGUMENT": _errors.InvalidArgumentError,
    "INVALID_HANDLE": _errors.InvalidHandleError,
    "NO_DEVICE": _errors.NoDeviceError,
    "OUT_OF_MEMORY": _errors.OutOfMemoryError,
    "NOT_FOUND": _errors.NotFoundError,
    "COMPILE_FAILED": _errors.CompileError,
    "INVALID_ARTIFACT": _errors.InvalidArtifactError,
    "KERNEL_FAILED": _errors.KernelError,
    "DEVICE_LOST": _errors.DeviceLostError,
    "TIMEOUT": _errors.WaitTimeoutError,
    "CANCELLED": _errors.CancelledError,
    "UNSUPPORTED": _errors.UnsupportedError,
    "DRIVER_ERROR": _errors.DriverError,
    "IO_ERROR": _errors.FileError,
}


def platform_of(device: int) -> int:
    return device & ((1 << INDEX_SHIFT) - 1)


class Status(c_uint32):
    """anydsl_status_t"""


class ParameterKind(c_uint32):
    """anydsl_parameter_kind_t"""


class Type(c_uint32):
    """anydsl_type_t"""


class Limit(c_uint32):
    """anydsl_limit_t"""


class LoopOrder(c_uint32):
    """anydsl_loop_order_t"""


class Args(ctypes.Structure):
    _fields_ = (
        ("data", POINTER(c_void_p)),
        ("sizes", POINTER(c_uint32)),
        ("aligns", POINTER(c_uint32)),
        ("alloc_sizes", POINTER(c_uint32)),
        ("kinds", POINTER(c_uint8)),
        ("count", c_uint32),
    )


class Launch(ctypes.Structure):
    _fields_ = (
        ("file", c_char_p),
        ("name", c_char_p),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("shared_bytes", c_uint32),
        ("args", Args),
        ("next", c_void_p),
    )


class Source(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("data", c_void_p),
        ("size", c_size_t),
        ("flags", c_char_p),
        ("next", c_void_p),
    )


class ModuleInfo(ctypes.Structure):
    _fields_ = (
        ("functions", POINTER(c_char_p)),
        ("num_functions", c_uint32),
        ("log", c_char_p),
        ("has_variables", c_bool),
        ("is_current", c_bool),
    )


class Parameter(ctypes.Structure):
    _fields_ = (
        ("kind", ParameterKind),
        ("size", c_uint32),
        ("name", c_char_p),
        ("type", Type),
        ("lanes", c_uint32),
        ("element_size", c_uint32),
        ("is_const", c_bool),
    )


class FunctionInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("declares_parameters", c_bool),
        ("num_parameters", c_uint32),
        ("parameters", POINTER(Parameter)),
        ("max_block_items", c_uint32),
        ("suggested_block_items", c_uint32),
        ("required_block", c_uint32 * 3),
        ("static_shared_bytes", c_uint32),
        ("registers", c_uint32),
    )


class Region(ctypes.Structure):
    _fields_ = (
        ("dev", c_int32),
        ("base", c_void_p),
        ("offset", c_int64),
        ("row_pitch", c_int64),
        ("slice_pitch", c_int64),
    )


class Native(ctypes.Structure):
    _fields_ = (("queue", c_void_p), ("context", c_void_p), ("device", c_void_p))


class PoolStats(ctypes.Structure):
    _fields_ = (
        ("live_bytes", c_uint64),
        ("peak_bytes", c_uint64),
        ("pending_bytes", c_uint64),
        ("cached_bytes", c_uint64),
        ("limit_bytes", c_uint64),
        ("hits", c_uint64),
        ("misses", c_uint64),
    )


class Hook(ctypes.Structure):
    _fields_ = (
        ("source", c_char_p),
        ("name", c_char_p),
        ("num_args", c_uint32),
        ("items", c_uint32),
        ("every_run", c_bool),
    )


class BenchmarkOptions(ctypes.Structure):
    _fields_ = (("setup", Hook), ("cleanup", Hook), ("iterations", c_uint32), ("next", c_void_p))


class Timing(ctypes.Structure):
    _fields_ = (
        ("min_ns", c_uint64),
        ("median_ns", c_uint64),
        ("mean_ns", c_uint64),
        ("max_ns", c_uint64),
        ("stddev_ns", c_uint64),
        ("iterations", c_uint32),
    )


class CacheStats(ctypes.Structure):
    _fields_ = (("entries", c_uint64), ("bytes", c_uint64), ("limit_bytes", c_uint64))


class Access(ctypes.Structure):
    _fields_ = (
        ("arg", c_uint32),
        ("mode", c_uint32),
        ("bytes", c_int64),
        ("lo", c_int32 * 3),
        ("hi", c_int32 * 3),
    )


class CompileOptions(ctypes.Structure):
    _fields_ = (
        ("format", c_char_p),
        ("target", c_char_p),
        ("flags", c_char_p),
        ("diagnostic_id", c_char_p),
        ("observe", CFUNCTYPE(c_int32, c_void_p, c_char_p, c_uint64)),
        ("allocate", CFUNCTYPE(c_void_p, c_void_p, c_size_t)),
        ("user", c_void_p),
        ("next", c_void_p),
    )


class Artifact(ctypes.Structure):
    _fields_ = (
        ("format", c_char_p),
        ("target", c_char_p),
        ("diagnostic_id", c_char_p),
        ("data", c_void_p),
        ("size", c_size_t),
        ("kernels", POINTER(c_char_p)),
        ("num_kernels", c_uint32),
    )


class Value(ctypes.Union):
    _fields_ = (("i", c_int64), ("f", c_double), ("p", c_void_p), ("s", c_char_p))


class Bytes(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("size", c_size_t))


ContextHook = CFUNCTYPE(c_int32, c_void_p)


class Context(ctypes.Structure):
    _fields_ = (
        ("context", c_void_p),
        ("activate", ContextHook),
        ("open", ContextHook),
        ("close", ContextHook),
        ("deactivate", ContextHook),
        ("next", c_void_p),
    )


Callback = CFUNCTYPE(None, c_void_p)
Preparer = CFUNCTYPE(c_int32, c_void_p, c_uint32)
Observer = CFUNCTYPE(c_int32, c_void_p, c_uint32, c_uint64)

#: Each function's result and then its parameters, under its name without "anydsl_".
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "last_error": (c_char_p,),
    "catch_errors": (POINTER(Status), POINTER(Status)),
    "platform_name": (c_char_p, c_int32),
    "platform_extensions": (c_char_p, c_int32),
    "device_count": (c_int32, c_int32),
    "device_name": (c_char_p, c_int32),
    "device_nodes": (c_int32, c_int32),
    "device_threads": (c_int32, c_int32),
    "device_check_feature_support": (c_bool, c_int32, c_char_p),
    "alloc": (c_void_p, c_int32, c_int64),
    "alloc_host": (c_void_p, c_int32, c_int64),
    "alloc_unified": (c_void_p, c_int32, c_int64),
    "release": (None, c_int32, c_void_p),
    "copy_async": (None, c_int32, c_void_p, c_int64, c_int32, c_void_p, c_int64, c_int64),
    "enqueue_copy_3d": (Status, POINTER(Region), POINTER(Region), POINTER(c_int64)),
    "enqueue_fill": (Status, c_int32, c_void_p, c_int64, c_int64, c_void_p, c_uint32),
    "get_pool_stats": (Status, c_int32, POINTER(PoolStats)),
    "load_module": (Status, c_int32, POINTER(Source), POINTER(c_uint64)),
    "unload_module": (Status, c_uint64),
    "describe_module": (Status, c_uint64, POINTER(ModuleInfo)),
    "get_function": (Status, c_uint64, c_char_p, POINTER(c_uint64)),
    "get_variable": (Status, c_uint64, c_char_p, POINTER(c_void_p), POINTER(c_size_t)),
    "describe_function": (Status, c_uint64, POINTER(FunctionInfo)),
    "create_event": (c_uint64, c_int32),
    "destroy_event": (None, c_int32, c_uint64),
    "record_event": (None, c_int32, c_uint64),
    "check_event": (c_bool, c_int32, c_uint64),
    "query_ns_event": (c_uint64, c_int32, c_uint64, c_uint64),
    "create_stream": (Status, c_int32, POINTER(c_int32)),
    "destroy_stream": (Status, c_int32),
    "enqueue_wait": (Status, c_int32, c_uint64),
    "enqueue_callback": (Status, c_int32, Callback, c_void_p),
    "get_native_handles": (Status, c_int32, POINTER(Native)),
    "wrap_stream": (Status, c_int32, c_void_p, POINTER(c_int32)),
    "get_event_time": (Status, c_uint64, POINTER(c_uint64), POINTER(c_uint64)),
    "get_device_limit": (Status, c_int32, Limit, POINTER(c_uint64)),
    "set_pool_limit": (Status, c_int32, c_uint64),
    "trim_pool": (Status, c_int32, c_uint64),
    "set_cache_directory": (None, c_char_p),
    "get_cache_directory": (c_char_p,),
    "get_cache_stats": (Status, POINTER(CacheStats)),
    "trim_cache": (Status, c_uint64),
    "register_file": (Status, c_char_p, c_void_p, c_size_t),
    "compile_fragment": (
        Status,
        c_int32,
        c_char_p,
        POINTER(CompileOptions),
        POINTER(POINTER(Artifact)),
    ),
    "load_artifact": (Status, c_int32, POINTER(Artifact), c_char_p),
    "save_artifact": (Status, POINTER(Artifact), c_char_p),
    "call_packed": (
        *(Status, c_int32, c_char_p, c_char_p),
        *(POINTER(Value), POINTER(c_int32), c_int32, POINTER(Value), POINTER(c_int32)),
    ),
    "begin_context": (Status, c_int32, POINTER(Context)),
    "end_context": (Status, c_int32),
    "begin_trace": (Status, c_char_p),
    "end_trace": (Status,),
    "begin_range": (Status, c_int32, c_char_p),
    "end_range": (Status, c_int32),
    "create_sequence": (Status, c_int32, POINTER(c_uint64)),
    "destroy_sequence": (Status, c_uint64),
    "begin_capture": (Status, c_int32, c_uint64),
    "end_capture": (Status, c_int32),
    "set_typed_sequence_argument": (
        *(Status, c_uint64, c_uint32, c_uint32),
        *(c_void_p, c_uint32, c_uint8),
    ),
    "set_sequence_accesses": (Status, c_uint64, c_uint32, LoopOrder, POINTER(Access), c_uint32),
    "enqueue_sequence": (Status, c_int32, c_uint64),
    "explain_sequence": (Status, c_uint64, c_uint32, POINTER(c_uint32), POINTER(c_char_p)),
    "get_fusion_times": (Status, c_uint64, c_uint32, POINTER(c_uint64), POINTER(c_uint64)),
    "control_benchmark": (
        Status,
        c_int32,
        POINTER(Launch),
        POINTER(BenchmarkOptions),
        Preparer,
        Observer,
        c_void_p,
        POINTER(Timing),
    ),
}
