"""What a search has found, and how it shows itself."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ._display import cell_text, figure
from ._kernel import Kernel
from ._tune_space import Configuration, Rule, compile_rule

Result = dict[str, Any]

_SHOWN_RESULTS = 10
_BAR_CELLS = 30


class TuningResults(list[Result]):
    """A dict for each configuration tried: its parameters, `time` and `times` in ms, and metrics.

    A failure has an infinite `time`, an `invalidity` such as "compile", and a `message`.
    """

    def __init__(self, parameters: Iterable[str] = (), metrics: Iterable[str] = ()) -> None:
        super().__init__()
        self._columns = [*parameters, "time", *metrics]
        self._svg = ""
        self._winner: Configuration = {}

    @property
    def best(self) -> Result:
        """The correct one that was fastest when the leaders were timed again."""
        winners = [it for it in self._correct() if self._winner.items() <= it.items()]
        return min(winners or self._correct(), key=lambda result: result["time"])

    def _correct(self) -> list[Result]:
        return [result for result in self if "invalidity" not in result]

    def _describe(self, result: Result) -> str:
        text = ", ".join(
            f"{name}={cell_text(result[name])}" + " ms" * (name == "time")
            for name in self._columns
            if name in result and (name != "time" or "invalidity" not in result)
        )
        return f"{text}: {result['invalidity']} failure" if "invalidity" in result else text

    def _summary(self) -> str:
        failures = Counter(result["invalidity"] for result in self if "invalidity" in result)
        parts = [f"{len(self)} tried: {len(self._correct())} correct"]
        parts += [f"{count} {kind} failure" + "s" * (count > 1) for kind, count in failures.items()]
        best = f"; best: {self._describe(self.best)}" if self._correct() else ""
        return ", ".join(parts) + best

    def _repr_svg_(self) -> str | None:
        return self._svg or None

    def _repr_html_(self) -> str:
        fastest = sorted(self._correct(), key=lambda result: result["time"])[:_SHOWN_RESULTS]
        heads = ["time in ms" if name == "time" else name for name in self._columns]
        rows = ([result.get(name, "") for name in self._columns] for result in fastest)
        return figure(self._svg, self._summary(), heads, rows)

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(self._summary())


class Tuning(NamedTuple):
    """What `tune` gives. A launch of `kernel` needs no grid or block."""

    results: TuningResults
    kernel: Kernel

    def _repr_svg_(self) -> str | None:
        return self.results._repr_svg_()

    def _repr_html_(self) -> str:
        return self.results._repr_html_()

    def __repr__(self) -> str:
        return f"<Tuning of {self.kernel!r}: {self.results._summary()}>"


def read_result(entry: Mapping[str, Any], metrics: Mapping[str, Rule]) -> Result:
    """From T4."""
    result: Configuration = {**entry["configuration"], "time": math.inf}
    result |= {"times": entry["times"]["runtimes"], "compile_time": entry["times"]["compilation"]}
    if not entry["correctness"]:
        return result | {"invalidity": entry["invalidity"], "message": entry.get("message", "")}
    result["time"] = entry["measurements"][0]["value"]
    for name, rule in metrics.items():
        result[name] = compile_rule(rule, [*result])[0](result)
    return result


class Progress:
    """A bar where it can be redrawn, and else a line for each result."""

    def __init__(self, results: TuningResults, quiet: bool, verbose: bool) -> None:
        self._results, self._quiet, self._verbose = results, quiet or not sys.stdout, verbose
        self._has_bar = not (self._quiet or verbose) and (
            sys.stdout.isatty() or "ipykernel" in sys.modules
        )
        self._width, self._best_ms = 0, math.inf

    def show(self, result: Result, limit: int) -> None:
        count = len(self._results)
        self._best_ms = min(self._best_ms, result["time"])
        if self._has_bar:
            bar = "#" * (_BAR_CELLS * count // limit)
            best = f" best {self._best_ms:.4g} ms" * (self._best_ms < math.inf)
            self._redraw(f"[{bar:.<{_BAR_CELLS}}] {count}/{limit}{best}")
        elif not self._quiet:
            why = f": {result['message']}" if self._verbose and "message" in result else ""
            print(f"[{count}/{limit}] {self._results._describe(result)}{why}", flush=True)

    def _redraw(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="", flush=True)
        self._width = len(line)

    def finish(self, notes: str) -> None:
        if self._width:
            print()
        if self._results and not self._quiet:
            print(f"{notes}{self._results._summary()}", flush=True)
