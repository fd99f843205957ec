"""Loads libruntime.so, and calls it so that a failure is an exception."""

import ctypes
import operator
import os
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, SupportsIndex

from . import _abi, _native
from ._errors import Error, InvalidArgumentError

UINT32_MAX = 2**32 - 1

_FOLDER = Path(__file__).absolute().parent
_ERRORS = dict(enumerate(_abi.ERRORS.values(), start=1))
# All other calls give up the GIL. For these, that would only add a switch of threads.
_INSTANT = ("catch_errors", "last_error")

gate = ctypes.CDLL(_native.__file__)


def _bind(path: str) -> dict[str, Any]:
    releasing, holding = ctypes.CDLL(path), ctypes.PyDLL(path)
    _native.bind(releasing._handle, (Error, *_abi.ERRORS.values()))
    functions = {}
    for name, (result, *parameters) in _abi.PROTOTYPES.items():
        functions[name] = (holding if name in _INSTANT else releasing)[f"anydsl_{name}"]
        functions[name].restype = result
        functions[name].argtypes = parameters
    return functions


_functions = _bind(str(_FOLDER / "libruntime.so"))
#: For programs: its prototypes are theirs to set.
library = ctypes.CDLL(str(_FOLDER / "libruntime.so"))
_catch_errors = _functions["catch_errors"]


def last_error() -> str:
    message: bytes = _functions["last_error"]()
    return message.decode(errors="replace")


def call(name: str, *arguments: object) -> Any:
    """Calls `anydsl_<name>`. The error handler belongs to the program, and sees none of this."""
    function = _functions[name]
    if function.restype is _abi.Status:
        status, result = function(*arguments), None
    else:
        status, outer = _abi.Status(), None
        try:
            outer = _catch_errors(status)
            result = function(*arguments)
        finally:
            _catch_errors(outer)
    if status.value:
        raise _ERRORS.get(status.value, Error)(last_error())
    return result


def dispose(name: str, *arguments: object) -> None:
    """Gives up a handle, which may be gone already, or be the parent's after a fork."""
    with suppress(Error):
        call(name, *arguments)


def when_collected(owner: object, function: Any, *arguments: object) -> None:
    """Never at exit, when queued work and other exit handlers may still need the owner."""
    weakref.finalize(owner, function, *arguments).atexit = False


def keep_forever(value: object) -> None:
    """Saves `value` from the interpreter's shutdown, which the runtime's threads outlive."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def in_range(what: str, value: SupportsIndex, least: int = 0, most: int = UINT32_MAX) -> int:
    """ctypes would cut the number short without a word."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {type(value).__name__}") from None
    if not least <= number <= most:
        raise InvalidArgumentError(f"{what} is {number}, but must be from {least} to {most}")
    return number


def c_string(what: str, text: str) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise InvalidArgumentError(f"{what} {text!r} contains a NUL")
    return data


class ProcessLocal:
    """Stands for something of the runtime's, of which a copy would dangle."""

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot copy or pickle this {type(self).__name__}")
