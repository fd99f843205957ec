"""Host functions with TVM's signatures, and the contexts that they run in."""

import ctypes
import os
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _abi, _dlpack
from ._artifact import loaded_file
from ._errors import CancelledError, InvalidArgumentError
from ._event import Event
from ._foreign import buffer_of, is_array
from ._keepalive import Keepalive, Keepalives
from ._kernel import Kernel
from ._library import c_string, call, in_range
from ._region import Use
from ._stream_state import StreamState

_UNWRITTEN = -1
_TENSOR_ALIGNMENT = 64
_files: weakref.WeakKeyDictionary[Kernel, bytes] = weakref.WeakKeyDictionary()


class PackedResult:
    """What a call from `Queue.call_packed` will return."""

    _event: Event

    def __init__(self) -> None:
        self._value, self._code = _abi.Value(), ctypes.c_int32(_UNWRITTEN)

    def result(self, timeout: float | None = None) -> Any:
        """Waits for the call, and raises its failure. A handle or a tensor comes as a `c_void_p`."""
        self._event.wait(timeout)
        value, code = self._value, self._code.value
        if code == _UNWRITTEN:
            raise CancelledError("the call was skipped after an earlier failure")
        if code == _abi.PACKED_STRING:
            return os.fsdecode(value.s or b"")
        if code == _abi.PACKED_BYTES:
            found = _abi.Bytes.from_address(value.p)
            return ctypes.string_at(ctypes.c_void_p.from_buffer(found), found.size)
        if code in (_abi.PACKED_HANDLE, _abi.PACKED_TENSOR):
            return ctypes.c_void_p(value.p)
        plain = {
            _abi.PACKED_NULL: None,
            _abi.PACKED_BOOL: bool(value.i),
            _abi.PACKED_FLOAT: value.f,
        }
        return plain.get(code, value.i)


class _Call:
    """`values` and `codes` are valid while this lives."""

    def __init__(self, state: StreamState, arguments: Sequence[object]) -> None:
        self.values = (_abi.Value * len(arguments))()
        self.codes = (ctypes.c_int32 * len(arguments))()
        self.keepalives: Keepalives = []
        self.uses: list[Use] = []
        self._state = state
        self._owners: list[object] = []
        for i, argument in enumerate(arguments):
            self.codes[i], member, value = self._convert(f"argument {i}", argument)
            self._owners.append(value)
            setattr(self.values[i], member, value)

    def _convert(self, what: str, value: Any) -> tuple[int, str, object]:
        if value is None:
            return _abi.PACKED_NULL, "p", None
        if isinstance(value, bool | np.bool_):
            return _abi.PACKED_BOOL, "i", int(value)
        if isinstance(value, int | np.integer):
            return _abi.PACKED_INT, "i", in_range(what, value, -(2**63), 2**63 - 1)
        if isinstance(value, float | np.floating):
            return _abi.PACKED_FLOAT, "f", float(value)
        if isinstance(value, str):
            return _abi.PACKED_STRING, "s", c_string(what, value)
        if isinstance(value, ctypes.c_void_p):
            return _abi.PACKED_HANDLE, "p", value.value
        if isinstance(value, bytes):
            self._owners.append(described := _abi.Bytes(value, len(value)))
            return _abi.PACKED_BYTES, "p", ctypes.addressof(described)
        if isinstance(value, np.dtype):
            tensor = self._describe(what, np.empty(0, value))
            return _abi.PACKED_DTYPE, "i", tensor.code | tensor.bits << 8 | tensor.lanes << 16
        if is_array(value):
            return _abi.PACKED_TENSOR, "p", ctypes.addressof(self._describe(what, value))
        raise TypeError(f"{what} is {type(value).__name__}, which a packed call cannot take")

    def _describe(self, what: str, array: object) -> _dlpack.Tensor:
        buffer = buffer_of(what, array, self._state)
        buffer.check_pointer(what)
        buffer.check_writable(what)
        region = buffer.region
        if region.is_host_visible and buffer.nbytes and buffer.address % _TENSOR_ALIGNMENT:
            raise InvalidArgumentError(
                f"{what} is not aligned to {_TENSOR_ALIGNMENT} bytes, as TVM's code needs; "
                "Device().array makes a copy that is"
            )
        self.keepalives += buffer.keepalives(writes=True)
        self.uses.append((region, True))
        device = (_dlpack.CPU, 0) if region.is_host_visible else _dlpack.device_of(region)
        self._owners.append(capsule := _dlpack.lend(buffer, device, None, False))
        return _dlpack.open_capsule(capsule)[0]


def call_packed(state: StreamState, function: Kernel, arguments: Sequence[object]) -> PackedResult:
    """The caller records the result's event."""
    if not isinstance(function, Kernel):
        raise TypeError(f"the function must be a Kernel, not {type(function).__name__}")
    if function not in _files:
        _files[function] = loaded_file(function, _abi.HOST)
    packed, result = _Call(state, arguments), PackedResult()
    request = (_files[function], function._name, packed.values, packed.codes, len(arguments))
    state.submit(
        lambda: call("call_packed", state.stream, *request, result._value, result._code),
        [*packed.keepalives, Keepalive((result._value, result._code))],
        uses=packed.uses,
    )
    return result


@contextmanager
def context(state: StreamState, pointer: Any, hooks: dict[str, Any]) -> Iterator[None]:
    for name, hook in hooks.items():
        if hook is not None and not isinstance(hook, ctypes._CFuncPtr):  # type: ignore[attr-defined]
            raise TypeError(f"{name} must be a function of a ctypes library, not {hook!r}")
    address = ctypes.cast(pointer, ctypes.c_void_p)
    functions = {name: ctypes.cast(hook, _abi.ContextHook) for name, hook in hooks.items()}
    native = _abi.Context(address, **functions)
    kept = [Keepalive((pointer, hooks))]
    state.submit(lambda: call("begin_context", state.stream, native), kept)
    try:
        yield
    finally:
        if not state.is_closed:
            state.submit(lambda: call("end_context", state.stream), kept)
