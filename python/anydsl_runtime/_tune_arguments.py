"""Turns NumPy's arrays and numbers into the arguments of a T1 spec."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._buffer import wait_for_writers
from ._device import Device
from ._errors import InvalidArgumentError
from ._foreign import source_of
from ._kernel import Kernel
from ._launch import Launch
from ._reflection import ParameterInfo

Json = dict[str, Any]

_REALS = {2: "half", 4: "float", 8: "double"}


def on_host(data: object) -> NDArray[Any]:
    """Laid out as `Device.array` would."""
    if isinstance(data, Array):
        return data.to_numpy()
    buffer = source_of(data, None)
    if not buffer.region.is_host_visible:
        raise TypeError(f"tune takes arrays on the host, not this {type(data).__name__}")
    wait_for_writers(buffer.as_numpy())
    return buffer.as_numpy()


def is_scalar(value: object) -> bool:
    return isinstance(value, np.generic)


def typed(index: int, value: Any, declared: ParameterInfo | None) -> Any:
    """An array on the host, a number with a C type, or what the declared parameter will convert."""
    if isinstance(value, ctypes.Structure | ctypes.Union):
        return np.void(bytes(value))
    if isinstance(value, ctypes._SimpleCData):
        return np.ctypeslib.as_array(value)[()]
    if is_scalar(value):
        return value
    if declared and declared.kind == "value":
        return value
    if isinstance(value, int | float | complex):
        raise TypeError(f"argument {index} is {value!r}, which needs a type such as np.int32")
    return on_host(value)


def as_declared(
    arguments: Sequence[Any], declared: Sequence[ParameterInfo], kernel: Kernel, device: Device
) -> list[Any]:
    """Checks and converts them as a launch would."""
    are_arrays = [
        isinstance(value, np.ndarray) and parameter.kind != "value"
        for value, parameter in zip(arguments, declared, strict=True)
    ]
    samples = [device.empty(1, it.dtype) if are_arrays[i] else it for i, it in enumerate(arguments)]
    launch = Launch(device._state, kernel, samples, 0, 1, 0)
    converted, args = [*arguments], launch.native.args
    for i, is_array in enumerate(are_arrays):
        if not is_array:
            converted[i] = np.void(ctypes.string_at(args.data[i], args.sizes[i]))
    return converted


def _element(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The one kind of number that fills the dtype, or else bytes."""
    if dtype.kind == "c":
        return np.finfo(dtype).dtype
    if dtype.fields:
        members = [field[0] for field in dtype.fields.values()]
        kinds = {_element(member.base) for member in members}
        if len(kinds) == 1 and sum(member.itemsize for member in members) == dtype.itemsize:
            return kinds.pop()
    return dtype if dtype.kind in "iuf" else np.dtype(np.uint8)


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    return array.reshape(-1).view(_element(array.dtype))


def _fill(numbers: NDArray[Any], file: Path) -> Json:
    """The tuner sees whether a variant skips elements only in an output that starts uniform."""
    first = numbers[0].item()
    bits = numbers.view(f"u{numbers.itemsize}")
    if abs(first) < 2**63 and (bits == bits[0]).all():
        return {"FillType": "Constant", "FillValue": first}
    numbers.tofile(file)
    return {"FillType": "BinaryRaw", "DataSource": file.name}


def describe_argument(folder: Path, name: str, index: int, value: Any, access: str | None) -> Json:
    array = np.asarray(value)
    if array.size == 0:
        raise InvalidArgumentError(f"argument {index} is empty")
    numbers = _numbers(array)
    kind = _REALS.get(numbers.itemsize) if numbers.dtype.kind == "f" else numbers.dtype.name
    if kind is None:
        raise TypeError(f"argument {index} has dtype {array.dtype}, which the tuner lacks")
    entry: Json = {"Name": name, "Type": kind, "MemoryType": "Scalar"}
    if not is_scalar(value):
        entry |= {"MemoryType": "Vector", "Size": numbers.size}
        entry |= {"AccessType": access} if access else {}
    elif numbers.size > 1:
        entry |= {"Type": "custom", "TypeSize": array.nbytes}
        numbers = numbers.view(np.uint8)
    return entry | _fill(numbers, folder / f"argument{index}.bin")


def describe_answer(
    folder: Path, name: str, index: int, argument: Any, answer: object, atol: float | None
) -> Json:
    given = on_host(answer)
    if is_scalar(argument):
        raise InvalidArgumentError(f"answer {index} must be None, since its argument is no array")
    if given.size != argument.size:
        raise InvalidArgumentError(
            f"answer {index} has {given.size} elements, but its argument has {argument.size}"
        )
    is_rounded = argument.dtype.kind in "fc"
    wanted = given.astype(argument.dtype, casting="same_kind" if is_rounded else "unsafe")
    if not is_rounded and (wanted != given).any():
        raise InvalidArgumentError(f"answer {index} has values that {argument.dtype} cannot hold")
    entry = {"TargetName": name} | _fill(_numbers(wanted), folder / f"answer{index}.bin")
    if atol is not None:
        entry |= {"ValidationMethod": "AllClose", "ValidationThreshold": float(atol)}
    return entry


def signature_of(arguments: Sequence[Any]) -> str:
    """The `parameters` of a Kernel that takes such arguments."""

    def spell(value: Any) -> str:
        dtype = np.asarray(value).dtype
        if is_scalar(value):
            return "struct" if dtype.kind == "V" else dtype.name
        return ("void" if dtype.kind == "V" else dtype.name) + "*"

    return ", ".join(map(spell, arguments))
