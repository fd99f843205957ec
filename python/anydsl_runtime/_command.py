"""The `anydsl` command, which the package carries."""

import os
import signal
import sys
from pathlib import Path

from ._errors import NotFoundError

_PATH = Path(__file__).absolute().parent / "anydsl"
# The command would take this process's place among the ranks, or write a trace beside its own.
_NOT_INHERITED = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "ANYDSL_TRACE")


def command_line(*words: object) -> list[str]:
    if not _PATH.exists():
        raise NotFoundError(
            "this needs the anydsl command, which was left out of the package: install Jansson "
            "(on Debian: libjansson-dev), and then the package again"
        )
    return [str(word) for word in (_PATH, *words)]


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}


def main() -> None:
    """The script that pip installs."""
    try:
        words = command_line(*sys.argv[1:])
    except NotFoundError as error:
        sys.exit(f"anydsl: {error}")
    # Python ignores these, and so would the programs that the command starts.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(words[0], words)
