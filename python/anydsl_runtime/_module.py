"""The code that kernels share: one version of a file, and its module on each device."""

from __future__ import annotations

import collections
import ctypes
import os
import threading
import weakref
from pathlib import Path
from typing import Any, NamedTuple

from . import _abi
from ._errors import Error, NotFoundError
from ._library import call, dispose, when_collected
from ._signature import Signature


class Module:
    """Unloads its code when it is collected. Queued launches still run."""

    def __init__(self, device: int, name: bytes, data: bytes | None, flags: bytes) -> None:
        address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p)
        self.handle = ctypes.c_uint64()
        call("load_module", device, _abi.Source(name, address, len(data or b""), flags), self.handle)
        when_collected(self, dispose, "unload_module", self.handle)

    def info(self) -> _abi.ModuleInfo:
        info = _abi.ModuleInfo()
        call("describe_module", self.handle, info)
        return info


class Function:
    """Without a module, it is what a launch of `file` finds, as what C code has registered."""

    def __init__(self, module: Module | None, file: bytes, name: bytes) -> None:
        self.module, self._handle, info = module, ctypes.c_uint64(), _abi.FunctionInfo()
        if module:
            call("get_function", module.handle, name, self._handle)
            call("describe_function", self._handle, info)
        #: The members of a launch that say what to run.
        self.members: dict[str, Any] = (
            {"next": ctypes.addressof(self._handle)} if module else {"file": file, "name": name}
        )
        self.signature = Signature(info)


class Origin(NamedTuple):
    name: bytes  # As the program gave it.
    path: bytes  # That name, from the folder that was current.
    data: bytes | None  # None if there was no such file.
    flags: bytes
    is_file: bool


def read_file(path: bytes) -> bytes | None:
    """None leaves it to the runtime to find the file, or to say what is wrong with it."""
    try:
        return Path(os.fsdecode(path)).read_bytes() if os.path.isfile(path) else None
    except OSError:
        return None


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
        self._modules: dict[int, Module] = {}

    def function(self, device: int, name: bytes) -> Function:
        """Builds the module at the first call for a device."""
        module = self._modules.get(device) or self._load(device)
        if module:
            # Of two threads that race, both get the first one's.
            module = self._modules.setdefault(device, module)
            if self.origin.is_file and not self.origin.flags and module.info().has_variables:
                _with_variables.setdefault(self.origin.path, set()).add(self)
        file = self.origin.name if self.origin.data is None else self.origin.path
        return Function(module, file, name)

    def is_on_disk(self) -> bool:
        return os.access(self.origin.path, os.F_OK) or os.access(self.origin.name, os.F_OK)

    def _load(self, device: int) -> Module | None:
        name, path, data, flags, is_file = self.origin
        if device == _abi.HOST and is_file and not flags and is_loaded_library(path):
            return None  # A launch by name shares its variables with the program.
        if data is not None:
            # A file is built in place while it is unchanged, so that it finds its libraries.
            return Module(device, path, None if is_file and read_file(path) == data else data, flags)
        if os.path.exists(path):
            return Module(device, path, None, flags)
        if os.path.exists(name):  # In another folder than was meant.
            raise NotFoundError(f"file {os.fsdecode(path)!r} was not found")
        # C code may have registered a file, a function or an artifact. Only a file can be loaded.
        try:
            return Module(device, name, None, flags)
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
            if not origin.flags:
                _with_variables.pop(origin.path, None)
        if code in _latest:
            _latest.remove(code)
        _latest.append(code)
        return code


def _forget_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_forget_lock)
