"""The kernel that is tuned, and the variants that the tuner makes of it."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from ._errors import InvalidArgumentError, NotFoundError
from ._kernel import _KEYWORDS, Flags, Kernel, _flags
from ._module import Origin

#: By extension: T1's name of the language, and the platform that runs it unless one is chosen.
_LANGUAGES = {
    "c": ("C", "host"),
    "cpp": ("C++", "host"),
    "cl": ("OpenCL", "opencl"),
    "cu": ("CUDA", "cuda"),
}
_EXTENSIONS = {"c++": "cpp", "opencl": "cl", "cuda": "cu", "cupy": "cu", "nvcuda": "cu"}


def _extension(lang: str | None, path: Path | None, text: bytes) -> str:
    if lang is not None:
        extension = _EXTENSIONS.get(lang.lower(), lang.lower())
        if extension not in _LANGUAGES:
            raise InvalidArgumentError(f"lang is {lang!r}, not 'C', 'C++', 'CUDA' or 'OpenCL'")
        return extension
    if path and path.suffix[1:].lower() in _LANGUAGES:
        return path.suffix[1:].lower()
    for extension, keyword in _KEYWORDS.items():
        if re.search(keyword, text):
            return extension
    return "cpp" if b'extern "C"' in text else "c"


class Source:
    """`file` is what the tuner reads, and `path` is where that would be without `folder`."""

    def __init__(
        self, kernel: Kernel | str, source: Any, lang: str | None, flags: Flags, folder: Path
    ) -> None:
        path, self._flags = None, shlex.split(os.fsdecode(_flags(flags)))
        if isinstance(kernel, Kernel):
            origin = kernel._code.origin
            self.name, path, text = os.fsdecode(kernel._name), os.fsdecode(origin.path), origin.data
            self._flags[:0] = shlex.split(os.fsdecode(origin.flags))
        elif isinstance(source, bytes) or (isinstance(source, str) and "{" in source):
            self.name, text = kernel, source.encode() if isinstance(source, str) else source
        elif isinstance(source, str | os.PathLike):
            self.name, path = kernel, os.fspath(source)
            text = Path(path).read_bytes() if os.path.isfile(path) else None
        else:
            raise TypeError(f"kernel_source must be text or a path, not {type(source).__name__}")
        if text is None:
            raise NotFoundError(f"file {path!r} was not found")
        extension = _extension(lang, Path(path) if path else None, text)
        self.language, self.platform = _LANGUAGES[extension]
        self.file = Path(path or f"kernel.{extension}").absolute()
        is_right = self.file.suffix == f".{extension}"
        self.path = self.file if is_right else Path(f"{self.file}.{extension}")
        self._own_flags = []
        if not path or not self.file.is_file() or self.file.read_bytes() != text:
            # A folder of its own, where no file of the search can pass for a header.
            self.file = folder / "source" / self.path.name
            self.file.parent.mkdir()
            self.file.write_bytes(text)
            self._own_flags = [f"-I{self.path.parent}"] * (b"include" in text)

    def define(self, name: str, value: int) -> None:
        self._flags.append(f"-D{name}={value}")

    def compiler_options(self) -> list[str]:
        return [shlex.quote(word) for word in self._own_flags + self._flags]

    def in_users_terms(self, message: str) -> str:
        return message.replace(f"{self.file.parent}/", "") if self.file != self.path else message

    def variant(self, saved: Path, parameters: str | None) -> Kernel:
        """Of a file from `--save-source`."""
        text = saved.read_bytes()
        name = os.fsdecode(text[: text.index(b"\n")].removeprefix(b"// Kernel: "))
        flags = _flags(self._flags + [f"--instance={name}"] * ("<" in name))
        path = os.fsencode(self.path)
        kernel = Kernel.__new__(Kernel)
        kernel._set(Origin(path, path, text, flags, is_file=False), name, parameters)
        return kernel
