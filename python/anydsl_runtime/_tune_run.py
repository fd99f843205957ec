"""Runs `anydsl tune`, and follows what it prints."""

import json
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import _command


def run_tuner(
    folder: Path, words: Iterable[object], take: Callable[[dict[str, Any]], str | None]
) -> tuple[int, dict[str, Any], str]:
    """Gives the exit status, the summary and the notes. `take` gets each line, and may answer it.

    Any exception ends the tuner, which first writes the results that it has.
    """
    command = _command.command_line("tune", folder / "spec.json", "--json", "--progress", *words)
    summary = b""
    with (folder / "notes").open("w+", errors="replace") as notes:
        # In a session of its own, Ctrl-C reaches it only from here.
        tuner = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=notes,
            env=_command.environment(),
            start_new_session=True,
        )
        assert tuner.stdin and tuner.stdout
        try:
            for line in tuner.stdout:
                if summary or line == b"{\n":
                    summary += line
                elif (answer := take(json.loads(line))) is not None:
                    with suppress(BrokenPipeError):  # Its status tells why.
                        tuner.stdin.write(" ".join(answer.split()).encode() + b"\n")
                        tuner.stdin.flush()
        except BaseException:
            tuner.terminate()
            raise
        finally:
            tuner.communicate()
        notes.seek(0)
        return tuner.returncode, json.loads(summary or "{}"), notes.read()
