"""A run's arrays, and the values that it is given for their cells."""

import itertools
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scree import _native
from scree._arguments import Array, array_of, choice, items_of
from scree._rules.signature import Cell

Side = str | complex | Sequence[complex]
Edges = Side | Mapping[str, Side]
Amounts = ArrayLike | Callable[[int], ArrayLike]

_SIDES = ("left", "right", "top", "bottom", "front", "back")
_MOST_MEMBERS = 32


def _checked(name: str, value: ArrayLike) -> Array:
    array = array_of(name, value, (2, 3), kinds="biufc")
    if array.dtype.char in "egG":
        raise ValueError(f"{name} must be of single or double precision, not {array.dtype}.")
    return array


def _to_advance(value: ArrayLike) -> Array:
    array = _checked("A field", value)
    if isinstance(value, list | tuple) or not np.may_share_memory(array, np.asarray(value)):
        raise ValueError(
            f"A field is advanced in place, so it must be an array, not a {type(value).__name__}."
        )
    if not array.flags.writeable:
        raise ValueError("A field is advanced in place, but this array is read-only.")
    axes = sorted(
        (abs(stride), side) for stride, side in zip(array.strides, array.shape, strict=True) if side > 1
    )
    reach = array.itemsize
    for stride, side in axes:
        if stride < reach:
            raise ValueError("A field's cells must not overlap in memory; give a copy.")
        reach += stride * (side - 1)
    return array


def _several(value: object) -> list[Any]:
    """A tuple or a list of arrays is several fields."""
    is_group = isinstance(value, tuple | list) and all(
        np.ndim(each) >= 2 and not isinstance(each, list) for each in value[:1]
    )
    return items_of("fields", value) if is_group else [value]


class Group:
    """Fields of one shape, which the engine takes as one."""

    def __init__(self, arrays: Sequence[Array]) -> None:
        self.arrays = list(arrays)
        self.usable = [np.require(array, array.dtype.newbyteorder("="), ["ALIGNED"]) for array in arrays]
        self.cell = Cell([array.dtype for array in self.usable])
        if len(self.cell.members) > _MOST_MEMBERS:
            raise ValueError(
                f"A rule can have at most {_MOST_MEMBERS} fields, where a complex one counts as two."
            )
        parts = [
            part
            for each in self.usable
            for part in ((each.real, each.imag) if each.dtype.kind == "c" else (each,))
        ]
        self.native = _native.Fields(
            parts, [member.offset for member in self.cell.members], self.cell.record.itemsize
        )

    def copy_back(self) -> None:
        for array, usable in zip(self.arrays, self.usable, strict=True):
            if usable is not array:
                array[...] = usable

    def cells_of(self, name: str, values: Sequence[ArrayLike]) -> Array:
        """Records, from an array for each field. An integer field takes only what it can hold."""
        cells = np.zeros(np.shape(values[0]), self.cell.record)
        for field, dtype, given in zip(self.cell.record.names or (), self.cell.dtypes, values, strict=True):
            numbers = np.asarray(given)
            if fits := numbers.dtype.kind in ("biufc" if dtype.kind == "c" else "biuf"):
                with np.errstate(all="ignore"):
                    cells[field] = numbers
            if not fits or (dtype.kind in "biu" and not np.array_equal(cells[field], numbers)):
                raise ValueError(f"A field of {dtype} can't hold {name}, {reprlib.repr(numbers.tolist())}.")
        return cells

    def sides_of(self, edges: Edges) -> tuple[list[_native.Side], bytes]:
        """Each side's kind, and the cell beyond it."""
        names = _SIDES[: 2 * self.arrays[0].ndim]
        given = dict(edges) if isinstance(edges, Mapping) else dict.fromkeys(names, edges)
        for name in given:
            choice("A side", name, names)
        kinds, cells = [], b""
        for side in (given.get(name, 0) for name in _SIDES):
            is_named = isinstance(side, str)
            kind = choice("An edge that is no number", side, ("mirror", "periodic")) if is_named else "fixed"
            values: Any = 0 if is_named else side
            values = [values] * len(self.arrays) if np.ndim(values) == 0 else values
            if np.shape(values) != (len(self.arrays),):
                raise ValueError(
                    f"A fixed edge is a number, or one for each field; not {reprlib.repr(side)}."
                )
            kinds.append(_native.Side.__members__[kind])
            cells += self.cells_of("the value beyond an edge", values).tobytes()
        return kinds, cells

    def amounts_of(self, sources: Sequence[Amounts], first_step: int, steps: int | None) -> Array:
        """A row of bytes for each step, with a cell for each source. The last row is for all later steps."""
        tables = [self._table_of(source, first_step, steps) for source in sources]
        length = max(len(table) for table in tables)
        padded = [table[np.minimum(np.arange(length), len(table) - 1)] for table in tables]
        cells = np.zeros((length, len(tables)), self.cell.record)
        for number, table in enumerate(padded):
            cells[:, number] = table
        return cells.view(np.uint8)

    def _table_of(self, source: Amounts, first_step: int, steps: int | None) -> Array:
        if callable(source):
            if steps is None or steps > 10**7:
                raise ValueError("A source that is a function needs `steps`, up to 10^7.")
            source = np.array([source(step) for step in range(first_step, first_step + max(steps, 1))])
        else:
            source = np.asarray(source)
            if source.ndim == 0:
                source = source[None]
            else:
                # After its end, a series adds nothing.
                source = np.concatenate([source[first_step:], np.zeros((1, *source.shape[1:]), source.dtype)])
        fields = len(self.arrays)
        if source.ndim == 1:
            return self.cells_of("a source's amounts", [source] + [np.zeros(len(source))] * (fields - 1))
        if source.shape[1:] != (fields,):
            raise ValueError("A source gives a number for each step, or for each step one for each field.")
        return self.cells_of("a source's amounts", list(source.T))


def groups_of(fields: object, read_only: object) -> tuple[Group, Group]:
    written = [_to_advance(each) for each in _several(fields)]
    read = [_checked("A read-only field", each) for each in _several(read_only)]
    if not written:
        raise ValueError("A rule needs a field to advance.")
    if len(shapes := {each.shape for each in written + read}) > 1:
        raise ValueError(
            f"A rule's fields must all have one shape, not {' and '.join(map(str, sorted(shapes)))}."
        )
    if any(np.shares_memory(*pair) for pair in itertools.combinations(written, 2)):
        raise ValueError("Two fields share their memory; give a copy of one.")
    # What is read-only stays as it was at the start, even if it is also advanced.
    return Group(written), Group(
        [each.copy() if any(np.may_share_memory(each, one) for one in written) else each for each in read]
    )
