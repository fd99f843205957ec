"""Traces of a `with` block, which the `anydsl` command sums up and draws."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import _command, _stream_state
from ._display import cell_text, figure
from ._errors import Error, InvalidArgumentError
from ._library import c_string, call, dispose
from ._stream_state import StreamState

_COLUMNS = ("kind", "count", "total_us", "mean_us", "min_us", "max_us", "name")
_SHOWN_ACTIVITIES = 20


class Trace:
    """What all devices and threads did in the block of a `trace()`. It prints and draws itself."""

    def __init__(self) -> None:
        self._json: bytes | None = None

    def _data(self) -> bytes:
        if self._json is None:
            raise InvalidArgumentError("a trace can be read once its `with` block has ended")
        return self._json

    @property
    def events(self) -> list[dict[str, Any]]:
        """In Chrome's format."""
        events: list[dict[str, Any]] = json.loads(self._data())
        return events

    @property
    def activities(self) -> list[dict[str, Any]]:
        """Each kind of work with its `name`, `count` and times, longest first."""
        activities: list[dict[str, Any]] = self._report[0]["activities"]
        return activities

    @functools.cached_property
    def _report(self) -> tuple[dict[str, Any], str]:
        with tempfile.TemporaryDirectory(prefix="anydsl-") as folder:
            file, picture = Path(folder, "trace.json"), Path(folder, "trace.svg")
            file.write_bytes(self._data())
            command = _command.command_line("trace", "--json", "--svg", picture, "--merge", file)
            done = subprocess.run(command, capture_output=True, check=False)
            if done.returncode != 0:
                raise Error(done.stderr.decode(errors="replace").strip())
            return json.loads(done.stdout), picture.read_text("utf-8") if picture.exists() else ""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the events for Perfetto or, if `path` ends with ".svg", the picture."""
        is_picture = Path(path).suffix.lower() == ".svg"
        if is_picture and not self.activities:
            raise InvalidArgumentError("the trace holds no work, so there is no picture")
        Path(path).write_bytes(self._report[1].encode() if is_picture else self._data())

    def _caption(self) -> str:
        count = sum(one["count"] for one in self.activities)
        return f"{count} slices in {self._report[0]['span_us'] / 1000:.3f} ms"

    def _rows(self) -> list[list[Any]]:
        return [[one[column] for column in _COLUMNS] for one in self.activities]

    def __str__(self) -> str:
        lines = (
            f"{kind:9}{''.join(f'{cell_text(number):>10}' for number in numbers)}  {name}"
            for kind, *numbers, name in [_COLUMNS, *self._rows()]
        )
        return "\n".join([*lines, self._caption()])

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(str(self))

    def _repr_svg_(self) -> str | None:
        return self._report[1] or None

    def _repr_html_(self) -> str:
        return figure(self._report[1], self._caption(), _COLUMNS, self._rows()[:_SHOWN_ACTIVITIES])


@contextmanager
def trace() -> Iterator[Trace]:
    """Traces the work of a `with` block. Leaving it waits for every device that is in use."""
    result = Trace()
    with tempfile.TemporaryDirectory(prefix="anydsl-") as folder:
        file = Path(folder, "trace.json")
        call("begin_trace", os.fsencode(file))
        try:
            yield result
            _stream_state.wait_for_all(
                state.synchronize_device
                for state in _stream_state.all_states()
                if state.stream == state.device
            )
        finally:
            call("end_trace")
            result._json = file.read_bytes()


@contextmanager
def named_range(state: StreamState, name: str) -> Iterator[None]:
    call("begin_range", state.stream, c_string("the name", name))
    try:
        yield
    finally:
        dispose("end_range", state.stream)  # Closing the stream has ended it too.
