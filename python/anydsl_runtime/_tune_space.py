"""A search's configurations, and what only Python can work out about them for the tuner."""

import ast
import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._errors import InvalidArgumentError

Configuration = dict[str, Any]
#: An expression in the parameters, or a function of their dict or of those that it names.
Rule = str | Callable[..., Any]

_MOST_CONFIGURATIONS = 50_000_000


def plain(value: object) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def compile_rule(rule: Rule, names: Sequence[str]) -> tuple[Callable[[Configuration], Any], int]:
    """Gives the rule as a function of a dict, and how many of the first names it needs."""
    if isinstance(rule, str):
        tree = ast.parse(rule.strip(), f"<{rule}>", "eval")
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        code = compile(tree, f"<{rule}>", "eval")
        if isinstance(tree.body, ast.Lambda):
            return compile_rule(eval(code, {"math": math}), names)
        return lambda values: eval(code, {"math": math, **values}), _reach(used, names)
    if not callable(rule):
        raise TypeError(f"{rule!r} is neither an expression nor a function")
    parameters = inspect.signature(rule).parameters.values()
    if any(one.kind is one.VAR_KEYWORD for one in parameters):
        return lambda values: rule(**values), len(names)
    needed = [one.name for one in parameters if one.default is one.empty or one.name in names]
    if needed and set(needed) <= set(names):
        return lambda values: rule(**{name: values[name] for name in needed}), _reach(needed, names)
    if len(needed) > 1:
        raise TypeError(f"{rule!r} must take one dict or parameters of {names}, but takes {needed}")
    return lambda values: rule(dict(values)), len(names)


def _reach(used: Iterable[str], names: Sequence[str]) -> int:
    return max((names.index(name) + 1 for name in used if name in names), default=0)


class Space:
    """`allowed` has an axis for each parameter."""

    def __init__(
        self, parameters: Mapping[str, Iterable[Any]], restrictions: Rule | Iterable[Rule] | None
    ) -> None:
        if not isinstance(parameters, Mapping) or not parameters:
            raise TypeError("tune_params must be a dict with a list of values for each parameter")
        for name, values in parameters.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise TypeError(f"the parameter {name} needs a list of values, not {values!r}")
        self.names = [*parameters]
        self.values = [[*map(plain, values)] for values in parameters.values()]
        shape = [*map(len, self.values)]
        if not 0 < math.prod(shape) <= _MOST_CONFIGURATIONS:
            raise InvalidArgumentError(
                f"there are {math.prod(shape)} configurations, not 1 to {_MOST_CONFIGURATIONS}"
            )
        if isinstance(restrictions, str) or callable(restrictions):
            restrictions = [restrictions]
        # None comes before an earlier one, which may guard it.
        self._due: list[list[Callable[[Configuration], Any]]] = [[]]
        for rule in restrictions or ():
            function, reach = compile_rule(rule, self.names)
            self._due += [[] for _ in range(len(self._due), reach + 1)]
            self._due[-1].append(function)
        self.allowed = np.zeros(shape, bool)
        self._visit((), {})
        if not self.allowed.any():
            raise InvalidArgumentError("no configuration meets the restrictions")

    def _visit(
        self, place: tuple[int, ...], values: Configuration, error: Exception | None = None
    ) -> None:
        """A division by zero counts only if no later rule leaves the configuration out."""
        depth = len(place)
        for rule in self._due[depth]:
            try:
                if not rule(values):
                    return
            except ZeroDivisionError as raised:
                error = raised
        if depth + 1 == len(self._due):
            if error:
                raise InvalidArgumentError(f"a restriction divides by zero for {values}") from error
            self.allowed[place] = True
            return
        for position, value in enumerate(self.values[depth]):
            self._visit((*place, position), {**values, self.names[depth]: value}, error)

    def _at(self, place: Iterable[int]) -> Configuration:
        return {self.names[i]: self.values[i][position] for i, position in enumerate(place)}

    def samples(self) -> list[Configuration]:
        """The first, the middle and the last."""
        members = np.flatnonzero(self.allowed)
        chosen = np.unique(members[[0, len(members) // 2, -1]])
        return [self._at(map(int, np.unravel_index(it, self.allowed.shape))) for it in chosen]

    def expression(self, what: str, size: object) -> int | str:
        """A size as the tuner takes it. A function becomes a choice among its results."""
        if isinstance(size, str):
            # Kernel Tuner's caches know a size by its text, so that stays where it can.
            has_floats = any(isinstance(it, float) for values in self.values for it in values)
            is_whole = not has_floats and not re.search(r"[/.]|\w\(|\*\*", size.replace("//", ""))
            return size if is_whole else f"int({size})"
        if not callable(size):
            return _whole(what, size)
        function = compile_rule(size, self.names)[0]
        places = np.argwhere(self.allowed).tolist()
        table = {tuple(place): _whole(what, function(self._at(place))) for place in places}
        # Most sizes depend on few parameters. The others are marked -1.
        for axis in range(len(self.names)):
            merged: dict[tuple[int, ...], int] = {}
            if all(
                merged.setdefault((*place[:axis], -1, *place[axis + 1 :]), value) == value
                for place, value in table.items()
            ):
                table = merged
        return self._choice(sorted(table.items()))

    def define(self, name: str, value: object) -> dict[str, Any]:
        """An entry of the spec's `Defines`."""
        if not callable(value):
            return {"Name": name, "Values": [_macro_text(value)]}
        function, places = compile_rule(value, self.names)[0], dict[str, int]()
        choice = self.expression(
            name, lambda _values: places.setdefault(_macro_text(function(_values)), len(places))
        )
        return {"Name": name, "Values": [*places], "Choice": choice}

    def _choice(self, rows: list[tuple[tuple[int, ...], int]]) -> str:
        if len({value for _, value in rows}) == 1:
            return str(rows[0][1])
        axis = next(i for i, first in enumerate(rows[0][0]) if first != rows[-1][0][i])
        positions = sorted({place[axis] for place, _ in rows})
        low = positions[: len(positions) // 2]
        count = sum(place[axis] <= low[-1] for place, _ in rows)
        test = f"{self.names[axis]} in {[self.values[axis][position] for position in low]!r}"
        return f"({self._choice(rows[:count])} if {test} else {self._choice(rows[count:])})"


def _macro_text(value: object) -> str:
    """To the preprocessor, the word True would be 0."""
    return str(int(value) if isinstance(value, bool | np.bool_) else value)


def _whole(what: str, value: Any) -> int:
    if not isinstance(plain(value), int | float) or value % 1 != 0:
        raise TypeError(f"{what} must be a whole number, not {value!r}")
    return int(value)
