"""What a kernel's own source declares, and which dtypes agree with that."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import _abi
from ._dtypes import DType, encoding_if_lacking, name_of

_KINDS = {
    _abi.PARAMETER_ANY: "unknown",
    _abi.PARAMETER_VALUE: "value",
    _abi.PARAMETER_POINTER: "pointer",
    _abi.PARAMETER_SHARED: "shared",
}
#: Types that hold one another's bits by custom. A kernel does not care for an integer's sign.
_ALIKE = (
    {"bool", "int8", "uint8"},
    {"int16", "uint16", "float16"},
    {"int16", "uint16", "bfloat16"},
    {"int32", "uint32"},
    {"int64", "uint64"},
)
_BYTES = ("int8", "uint8")


def _numbers_in(dtype: DType) -> set[str]:
    if encoding_if_lacking(dtype):
        return {name_of(dtype)}
    if dtype.fields:
        return set().union(*(_numbers_in(field[0].base) for field in dtype.fields.values()))
    if dtype.kind == "c":
        return {np.finfo(dtype).dtype.name}
    # A time is a count of ticks.
    return {"int64" if dtype.kind in "mM" else dtype.name if dtype.kind in "biuf" else "unknown"}


def _are_alike(given: str, declared: str) -> bool:
    return given in (declared, "unknown") or any({given, declared} <= alike for alike in _ALIKE)


@dataclass(frozen=True)
class ParameterInfo:
    """One parameter of a kernel. What is not known is "unknown", "" or 0."""

    name: str
    kind: str  #: "value", "pointer", or "shared", which takes no argument.
    type: str  #: Such as "float32" or "record": of the value, or of what it points to.
    lanes: int  #: Of a vector, else 1.
    size: int  #: Of the argument.
    element_size: int  #: Of the value, or of one element that it points to.
    is_const: bool

    def __str__(self) -> str:
        is_pointer = self.kind == "pointer"
        if self.type == "record":
            return f"{'records' if is_pointer else 'a record'} of {self.element_size} bytes"
        lanes = f"x{self.lanes}" if self.lanes > 1 else ""
        return f"{self.type.replace('unknown', 'void')}{lanes}{'*' * is_pointer}"


@dataclass(frozen=True)
class KernelInfo:
    """What a device knows of a kernel."""

    name: str
    parameters: tuple[ParameterInfo, ...] | None  #: None if it declares none, as on the CPU.
    max_block_items: int
    suggested_block_items: int
    required_block: tuple[int, ...] | None
    static_shared_bytes: int
    registers: int  #: For each work item, or 0 if unknown.


def _kind_of(parameter: _abi.Parameter) -> str:
    kind = _KINDS[parameter.kind.value]
    # GPUs leave the kind of an 8-byte value open, since C programs pass pointers for those.
    return "value" if kind == "unknown" and parameter.type.value else kind


def describe(info: _abi.FunctionInfo) -> KernelInfo:
    parameters = tuple(
        ParameterInfo(
            (one.name or b"").decode(errors="replace"),
            _kind_of(one),
            _abi.TYPES[one.type.value],
            one.lanes,
            one.size,
            one.element_size,
            one.is_const,
        )
        for one in info.parameters[: info.num_parameters]
    )
    return KernelInfo(
        info.name.decode(errors="replace"),
        parameters if info.declares_parameters else None,
        info.max_block_items,
        info.suggested_block_items,
        tuple(info.required_block) if any(info.required_block) else None,
        info.static_shared_bytes,
        info.registers,
    )


def takes(declared: ParameterInfo, dtype: DType) -> bool:
    """Whether a value, or the elements of an array, may have that dtype."""
    if declared.type == "unknown":
        return True
    are_bytes = name_of(dtype) in (*_BYTES, "|V1") or declared.type in _BYTES
    if declared.kind == "pointer" and are_bytes:
        return True
    is_flat = dtype.kind != "V" or encoding_if_lacking(dtype) is not None
    if declared.type == "record":
        # A flat array may hold records' members. The runtime checks the size of a value.
        return is_flat or declared.element_size in (0, dtype.itemsize)
    if not is_flat and declared.element_size and dtype.itemsize % declared.element_size:
        return False
    return any(_are_alike(number, declared.type) for number in _numbers_in(dtype))
