"""Cuts a copy between two views into the runtime's copies of rows and slices."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ._layout import Layout


class Axis(NamedTuple):
    size: int
    source: int  # The stride on that side.
    target: int


_NO_AXIS = Axis(1, 0, 0)


def _axes(source: Layout, target: Layout, itemsize: int) -> list[Axis]:
    """Innermost first, merged where both sides allow it. The first counts the bytes of a row."""
    axes = [Axis(itemsize, 1, 1)]
    for axis in reversed([*map(Axis, source.shape, source.strides, target.strides)]):
        last = axes[-1]
        if (axis.source, axis.target) == (last.size * last.source, last.size * last.target):
            axes[-1] = last._replace(size=last.size * axis.size)
        elif axis.size > 1:
            axes.append(axis)
    return axes


def _is_one_copy(row_bytes: int, rows: Axis, slices: Axis) -> bool:
    """Each row must start after the one before it has ended."""
    return all(
        (rows.size == 1 or row_pitch >= row_bytes)
        and (slices.size == 1 or slice_pitch >= (rows.size - 1) * row_pitch + row_bytes)
        for row_pitch, slice_pitch in ((rows.source, slices.source), (rows.target, slices.target))
    )


class Pieces:
    """`count` copies of one extent. They are fewest if the target ascends, and is not empty."""

    def __init__(self, source: Layout, target: Layout, itemsize: int) -> None:
        row, *self._outer = _axes(source, target, itemsize)
        choices = [
            *itertools.permutations(self._outer, 2),
            *((rows, _NO_AXIS) for rows in (*self._outer, _NO_AXIS)),
        ]
        self.rows, self.slices = max(
            (choice for choice in choices if _is_one_copy(row.size, *choice)),
            key=lambda choice: choice[0].size * choice[1].size,
        )
        for axis in {self.rows, self.slices} - {_NO_AXIS}:
            self._outer.remove(axis)
        self.extent = (row.size, self.rows.size, self.slices.size)
        self.count = math.prod(axis.size for axis in self._outer)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """How far each starts from the first element of the source, and of the target."""
        for place in itertools.product(*(range(axis.size) for axis in self._outer)):
            steps = [*zip(place, self._outer, strict=True)]
            yield (
                sum(i * axis.source for i, axis in steps),
                sum(i * axis.target for i, axis in steps),
            )
