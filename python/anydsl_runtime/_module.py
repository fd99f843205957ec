"""The code that kernels share: one version of a file, and its module on each device."""

from __future__ import annotations

import collections
import ctypes
import os
import re
import threading
import weakref
from pathlib import Path
from typing import Any, NamedTuple

from . import _abi, _native, _reflection
from ._errors import CompileError, Error, InvalidArgumentError, NotFoundError
from ._keepalive import Keepalive
from ._library import call, dispose, when_collected
from ._region import Region
from ._signature import Parameter, Stated

_MAX_QUOTED_LINES = 5


class Loaded:
    """A module on one device, which is unloaded when `handle` is collected."""

    def __init__(self, device: int, name: bytes, data: bytes | None, flags: bytes) -> None:
        address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p)
        self.handle = ctypes.c_uint64()
        call(
            "load_module", device, _abi.Source(name, address, len(data or b""), flags), self.handle
        )
        when_collected(self.handle, dispose, "unload_module", self.handle.value)
        #: All its variables, which each launch of its kernels counts as using.
        self.variables = Region(device, "device", [Keepalive(self.handle, id(self.handle))])
        self.variables.is_borrowed = False

    def info(self) -> _abi.ModuleInfo:
        info = _abi.ModuleInfo()
        call("describe_module", self.handle, info)
        return info


class Function(_native.Function):
    """Without a module, it is what a launch of `file` finds, as what C code has registered."""

    def __init__(
        self, module: Loaded | None, file: bytes, name: bytes, stated: list[Stated] | None
    ) -> None:
        self.info: _reflection.KernelInfo | None = None
        self.module, self._name, self._stated = module, os.fsdecode(name), stated
        handle, info = ctypes.c_uint64(), _abi.FunctionInfo()
        if module:
            call("get_function", module.handle, name, handle)
            call("describe_function", handle, info)
            self.info = _reflection.describe(info)
        super().__init__(handle.value, file, name, module.variables if module else None)

    def parameters_for(self, count: int) -> tuple[Parameter, ...]:
        """For the first launch, and for one with another number of arguments than the last."""
        stated, declared = self._stated, self.info.parameters if self.info else None
        if declared is not None:
            declared = tuple(one for one in declared if one.kind != "shared")
        for known, error in ((stated, TypeError), (declared, InvalidArgumentError)):
            if known is not None and len(known) != count:
                raise error(
                    f"kernel {self._name!r} takes {len(known)} arguments, but was given {count}"
                )
        self.parameters = parameters = tuple(
            Parameter(i, stated[i] if stated else None, declared[i] if declared else None)
            for i in range(count)
        )
        return parameters


class Origin(NamedTuple):
    name: bytes  # As the program gave it.
    path: bytes  # That name, from the folder that was current.
    data: bytes | None  # None if there was no such file.
    flags: bytes
    is_file: bool
    instance: int = 0  # Unique for code that has variables of its own.

    @property
    def is_shared_file(self) -> bool:
        return self.is_file and not self.flags and not self.instance


def read_file(path: bytes) -> bytes | None:
    """None leaves it to the runtime to find the file, or to say what is wrong with it."""
    try:
        return Path(os.fsdecode(path)).read_bytes() if os.path.isfile(path) else None
    except OSError:
        return None


def _with_lines(message: str, origin: Origin) -> str:
    """Adds the lines that a compiler's log names and does not show."""
    name = re.escape(os.path.basename(os.fsdecode(origin.path)))
    # The tuner's macros come before the first line.
    lines = (origin.data or b"").rpartition(b"\n#line 1\n")[2].splitlines()
    numbers = sorted(
        {int(number) for number in re.findall(rf"(?<![\w.-]){name}[:(](\d+)", message)}
    )
    texts = {n: lines[n - 1].decode("utf-8-sig", "replace") for n in numbers if 0 < n <= len(lines)}
    quotes = [f"{n:5} | {text}" for n, text in texts.items() if f" {text.strip()}\n" not in message]
    return "\n".join([message.rstrip(), *quotes[:_MAX_QUOTED_LINES]])


def is_loaded_library(path: bytes) -> bool:
    if not path.lower().endswith(b".so"):
        return False
    try:
        ctypes.CDLL(os.fsdecode(path), mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


class Code:
    """Made by `code_of`."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._modules: dict[int, Loaded] = {}

    def module(self, device: int) -> Loaded | None:
        """Builds it at the first call for a device. None for what can only be launched by name."""
        origin = self.origin
        try:
            module = self._modules.get(device) or self._load(device)
        except CompileError as error:
            raise CompileError(_with_lines(str(error), origin)) from None
        if module:
            # Of two threads that race, both get the first one's.
            module = self._modules.setdefault(device, module)
            if origin.is_shared_file and module.info().has_variables:
                _with_variables.setdefault(origin.path, set()).add(self)
        return module

    def function(self, device: int, name: bytes, stated: list[Stated] | None) -> Function:
        file = self.origin.name if self.origin.data is None else self.origin.path
        return Function(self.module(device), file, name, stated)

    def is_on_disk(self) -> bool:
        return os.access(self.origin.path, os.F_OK) or os.access(self.origin.name, os.F_OK)

    def _load(self, device: int) -> Loaded | None:
        name, path, data, flags, is_file, _ = self.origin
        if device == _abi.HOST and self.origin.is_shared_file and is_loaded_library(path):
            return None  # A launch by name shares its variables with the program.
        if data is not None:
            # A file is built in place while it is unchanged, so that it finds its libraries.
            return Loaded(
                device, path, None if is_file and read_file(path) == data else data, flags
            )
        if os.path.exists(path):
            return Loaded(device, path, None, flags)
        if os.path.exists(name):  # In another folder than was meant.
            raise NotFoundError(f"file {os.fsdecode(path)!r} was not found")
        # C code may have registered a file, a function or an artifact. Only a file can be loaded.
        try:
            return Loaded(device, name, None, flags)
        except NotFoundError:
            if flags:
                raise
            return None

    def is_current(self) -> bool:
        try:
            return all(module.info().is_current for module in self._modules.copy().values())
        except Error:  # As in a forked child.
            return False

    def __reduce__(self) -> tuple[Any, ...]:
        return code_of, (self.origin,)


_lock = threading.RLock()
_in_use: weakref.WeakValueDictionary[Origin, Code] = weakref.WeakValueDictionary()
#: One kernel may leave values for another that is made later, so these stay until the file changes.
_with_variables: dict[bytes, set[Code]] = {}
#: So that making a kernel anew for each launch does not load it each time.
_latest: collections.deque[Code] = collections.deque(maxlen=16)


def code_of(origin: Origin) -> Code:
    """Kernels share their code, and so its variables, until the file or a header changes."""
    key = origin if origin.data is None else origin._replace(name=b"")
    with _lock:
        code = _in_use.get(key)
        if code is None or not code.is_current():
            code = _in_use[key] = Code(origin)
            if not origin.flags and not origin.instance:
                _with_variables.pop(origin.path, None)
        if code in _latest:
            _latest.remove(code)
        _latest.append(code)
        return code


def _forget_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_forget_lock)
