"""Where the elements of a view lie. This is NumPy's arithmetic, for memory that it cannot see."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from ._errors import InvalidArgumentError
from ._library import in_range

Sizes = tuple[int, ...]
#: One number for each axis.
Extent = SupportsIndex | Sequence[SupportsIndex]


class Layout(NamedTuple):
    address: int  # Of the first element.
    shape: Sizes
    strides: Sizes  # In bytes.


def sizes_of(what: str, extent: Extent, most: int) -> Sizes:
    sizes: Any = extent.tolist() if isinstance(extent, np.ndarray) else extent
    sizes = sizes if isinstance(sizes, Sequence) else (sizes,)
    return tuple(in_range(what, size, most=most) for size in sizes)


def compact_strides(shape: Sizes, itemsize: int) -> Sizes:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_compact(shape: Sizes, strides: Sizes, itemsize: int) -> bool:
    steps = zip(shape, strides, compact_strides(shape, itemsize), strict=True)
    return 0 in shape or all(size == 1 or stride == compact for size, stride, compact in steps)


def span(layout: Layout, itemsize: int) -> range:
    """From the lowest of its bytes to the highest."""
    address, shape, strides = layout
    if 0 in shape:
        return range(address, address)
    steps = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    low, high = sum(min(step, 0) for step in steps), sum(max(step, 0) for step in steps)
    return range(address + low, address + high + itemsize)


def _position(item: Any, axis: int, size: int) -> int:
    try:
        # To NumPy, a bool is a mask.
        position = operator.index(None if isinstance(item, bool | np.bool_) else item)  # type: ignore[arg-type]
    except TypeError:
        raise IndexError(
            f"an Array takes integers, slices, None and ... as indices, not {type(item).__name__}; "
            "index its to_numpy() for a selection that is no view"
        ) from None
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {size}")
    return position % size


def index(layout: Layout, items: tuple[Any, ...]) -> Layout:
    address, shape, strides = layout
    ellipses = sum(item is ... for item in items)
    rest = len(shape) - sum(item is not None for item in items) + ellipses
    if rest < 0 or ellipses > 1:
        raise IndexError(f"too many indices for an array of shape {shape}")
    axes: list[tuple[int, int]] = []
    axis = 0
    for item in items if ellipses else (*items, ...):
        if item is None:
            axes.append((1, 0))
        elif item is ...:
            axes += zip(shape[axis : axis + rest], strides[axis : axis + rest], strict=True)
            axis += rest
        elif isinstance(item, slice):
            taken = range(shape[axis])[item]
            address += taken.start * strides[axis]
            axes.append((len(taken), strides[axis] * (taken.step if len(taken) > 1 else 1)))
            axis += 1
        else:
            address += _position(item, axis, shape[axis]) * strides[axis]
            axis += 1
    shape, strides = tuple(size for size, _ in axes), tuple(stride for _, stride in axes)
    return Layout(layout.address if 0 in shape else address, shape, strides)


def transpose(layout: Layout, order: Sizes) -> Layout:
    address, shape, strides = layout
    if sorted(axis + len(shape) * (axis < 0) for axis in order) != [*range(len(shape))]:
        raise InvalidArgumentError(f"{order} is no order of {len(shape)} axes")
    return Layout(address, tuple(shape[i] for i in order), tuple(strides[i] for i in order))


def in_order_of(lead: Layout, layout: Layout) -> Layout:
    """Reverses and sorts the axes so that a walk of `lead`, of the same shape, would ascend."""
    flips = tuple(slice(None, None, -1 if stride < 0 else 1) for stride in lead.strides)
    order = sorted(range(len(flips)), key=lambda axis: -abs(lead.strides[axis]))
    return transpose(index(layout, flips), tuple(order))


def merged(layout: Layout) -> Layout:
    """The same elements in the same order, along as few axes as can be."""
    shape: list[int] = []
    strides: list[int] = []
    for size, stride in zip(layout.shape, layout.strides, strict=True):
        if strides and strides[-1] == size * stride:
            shape[-1], strides[-1] = shape[-1] * size, stride
        elif size != 1:
            shape.append(size)
            strides.append(stride)
    return Layout(layout.address, tuple(shape), tuple(strides))


def reshape(layout: Layout, wanted: Any, itemsize: int) -> Layout:
    # This resolves -1, and refuses another number of elements.
    shape = np.broadcast_to(np.int8(0), layout.shape).reshape(wanted).shape
    if is_compact(layout.shape, layout.strides, itemsize):
        return Layout(layout.address, shape, compact_strides(shape, itemsize))
    _, sizes, steps = merged(layout)
    runs = [*zip(sizes, steps, strict=True)]
    strides, left, stride = [], 1, itemsize
    for size in reversed(shape):
        if left == 1 and size > 1:
            left, stride = runs.pop()
        if left % size:
            raise InvalidArgumentError(
                f"a view of shape {layout.shape} and strides {layout.strides} cannot take the "
                f"shape {shape}; reshape its copy()"
            )
        strides.append(stride)
        left, stride = left // size, stride * size
    return Layout(layout.address, shape, tuple(reversed(strides)))


def broadcast(layout: Layout, shape: Sizes) -> Layout:
    """As for the value of an assignment, which may also have leading axes of size 1."""
    missing = len(shape) - len(layout.shape)
    sizes, steps = (1,) * missing + layout.shape, (0,) * missing + layout.strides
    wanted = (1,) * -missing + shape
    if any(size not in (1, goal) for size, goal in zip(sizes, wanted, strict=True)):
        raise InvalidArgumentError(f"cannot broadcast shape {layout.shape} to shape {shape}")
    strides = tuple(step * (size != 1) for size, step in zip(sizes, steps, strict=True))
    return Layout(layout.address, shape, strides[len(strides) - len(shape) :])
