"""All that a rule's machine code depends on, beside its function."""

import reprlib
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

# One of "bool", "int", "float" and "complex", or a tuple of these.
ParameterType: TypeAlias = "str | tuple[ParameterType, ...]"


@dataclass(frozen=True)
class Member:
    """A real number of a cell. In the engine's lines it has a plane, after those of the members before it."""

    dtype: np.dtype[Any]
    offset: int
    bytes_before: int


class Cell:
    """The values that several fields have at one place. A complex field has two members."""

    def __init__(self, dtypes: Sequence[np.dtype[Any]]) -> None:
        self.dtypes = tuple(dtypes)
        self.record = np.dtype([(f"f{field}", dtype) for field, dtype in enumerate(dtypes)], align=True)
        self.members: list[Member] = []
        self.members_of_field: list[list[Member]] = []
        offsets = [each[1] for each in self.record.fields.values()] if self.record.fields else []
        for field, dtype in enumerate(dtypes):
            part = np.empty(0, dtype).real.dtype
            first, start = len(self.members), offsets[field]
            for offset in range(start, start + dtype.itemsize, part.itemsize):
                self.members.append(Member(part, offset, sum(each.dtype.itemsize for each in self.members)))
            self.members_of_field.append(self.members[first:])

    def __reduce__(self) -> tuple[Any, ...]:
        return Cell, (tuple(dtype.str for dtype in self.dtypes),)


@dataclass(frozen=True)
class Signature:
    function: FunctionType
    radius: int
    dimensions: int
    written: Cell
    read_only: Cell
    parameters: tuple[ParameterType, ...]
    # The user's function, or "maximum" or "sum" of the changes.
    residual: FunctionType | str | None


def pack_parameter(name: str, value: object) -> tuple[ParameterType, bytes]:
    """Its type, and its numbers in eight bytes each."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return "bool", struct.pack("q", bool(value))
    if isinstance(value, int | np.integer) and -(2**63) <= value < 2**63:
        return "int", struct.pack("q", value)
    if isinstance(value, float | np.floating):
        return "float", struct.pack("d", value)
    if isinstance(value, complex | np.complexfloating):
        return "complex", struct.pack("dd", value.real, value.imag)
    if isinstance(value, tuple | list | np.ndarray) and 0 < np.size(np.array(value, object)) <= 256:
        # So that [1, 0.5] can be indexed by a variable, which needs one type.
        has_floats = any(isinstance(item, float) for item in value)
        items = [
            pack_parameter(name, float(item) if has_floats and type(item) is int else item) for item in value
        ]
        return tuple(kind for kind, _ in items), b"".join(packed for _, packed in items)
    raise ValueError(
        f"The parameter {name} must be a number of up to 64 bits, or a sequence of up to 256 numbers; not "
        f"{reprlib.repr(value)}. A value for each cell goes in read_only."
    )
