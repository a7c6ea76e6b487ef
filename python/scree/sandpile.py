"""The Abelian sandpile and its group.

Heights are whole numbers from 0, in any array-like, which is left as it was. A stable result is of uint8.
These keywords say how the cells are joined:

lattice: square, triangular, honeycomb, moore or cubic; by default square, or cubic for three dimensions.
periodic: the axes whose sides are joined, as in "x" (left to right), "xy" or "xyz"; True for all.
mask: an array that is not zero on the live cells, or "disc". The other cells are sink.
sinks: more cells that are sink, each as an index.
"""

import decimal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from scree import _native
from scree._arguments import (
    Array,
    Count,
    Place,
    array_of,
    contiguous,
    mask_of,
    shape_of,
    whole,
    whole_or_none,
)
from scree._calls import Work, perform
from scree._heights import Heights
from scree._lattices import Lattice, dimensions_of

__all__ = [
    "Heights",
    "Joins",
    "Stabilised",
    "add",
    "group_order",
    "identity",
    "inverse",
    "is_recurrent",
    "order",
    "pile",
    "recurrent",
    "stabilise",
]

_Result = TypeVar("_Result")


class Joins(TypedDict, total=False):
    """The keywords that the module describes."""

    lattice: str | None
    periodic: str | bool | None
    mask: ArrayLike | str | None
    sinks: Sequence[Place]


@dataclass(frozen=True, eq=False, repr=False)
class Stabilised:
    """A sandpile after toppling. NumPy takes it for its heights."""

    heights: Heights
    odometer: NDArray[np.uint64] | None
    """How often each cell toppled, if that was asked for."""
    stable: bool
    """False only at a limit of iterations."""
    iterations: int
    """Sweeps, with the last, idle one; after a head start, only those of its finest level."""

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.heights, dtype, copy=copy)

    def __repr__(self) -> str:
        state = "stable" if self.stable else f"not stable after {self.iterations} iterations"
        return (
            f"<Stabilised {self.heights.shape}, {state}{'' if self.odometer is None else ', with odometer'}>"
        )

    def _repr_png_(self) -> bytes | None:
        return self.heights._repr_png_()


class _Grid:
    def __init__(self, shape: tuple[int, ...], joins: Joins) -> None:
        if unknown := joins.keys() - Joins.__annotations__.keys():
            raise TypeError(f"There is no keyword {min(unknown)!r}.")
        self.joins = joins
        self.lattice = Lattice.of(shape, joins.get("lattice"), joins.get("periodic"))
        self.domain = self.lattice.domain(joins.get("mask"), joins.get("sinks", ()))

    @staticmethod
    def empty(shape: int | Sequence[int] | None, joins: Joins) -> "_Grid":
        if shape is not None:
            return _Grid(shape_of("shape", shape, dimensions_of(joins.get("lattice"))), joins)
        mask = joins.get("mask")
        if mask is None or isinstance(mask, str):
            raise ValueError("Give the grid's shape, or an array as its mask.")
        return _Grid(mask_of(mask, None).shape, joins)

    def call(self, function: Callable[..., _Result], *arguments: object, **keywords: object) -> _Result:
        work = Work(function.__name__, (arguments, keywords, sorted(self.joins.items())))
        return perform(work, lambda job: function(job, *arguments, self.domain, *keywords.values()))

    def solve(self, function: Callable[..., Any], *arguments: object, **keywords: object) -> Stabilised:
        return _stabilised(self.call(function, *arguments, **keywords), self.lattice.shape, self.domain)


def _stabilised(solved: Any, shape: tuple[int, ...], domain: _native.Domain) -> Stabilised:  # noqa: ANN401
    heights, odometer, stable, iterations, _ = solved
    counts = None if odometer is None else odometer.reshape(shape)
    return Stabilised(Heights._of(heights.reshape(shape), domain), counts, stable, iterations)


def _grains_of(name: str, heights: ArrayLike) -> Array:
    grains = array_of(name, heights, (2, 3))
    if grains.dtype.kind in "iu":
        return contiguous(grains, grains.dtype.newbyteorder("="))
    if grains.dtype.kind == "b":
        return contiguous(grains, np.uint8)
    with np.errstate(invalid="ignore"):
        integers = grains.astype(np.int64, order="C")
    if not np.array_equal(integers, grains):
        raise ValueError(f"{name} must hold whole numbers of grains, up to 2^62.")
    return integers


def stabilise(
    start: ArrayLike,
    *,
    odometer: bool = False,
    head_start: bool = True,
    synchronous: bool = False,
    iterations: Count | None = None,
    **joins: Unpack[Joins],
) -> Stabilised:
    """Topples `start` until it is stable.

    odometer: whether to count each cell's topplings.
    head_start: whether most topplings may be guessed and then proven, which changes only the time.
    synchronous: topple all unstable cells at once in each iteration, and not one colour after the other.
    iterations: stop after so many, stable or not.

    >>> scree.sandpile.stabilise([[0, 0, 0], [0, 4, 0], [0, 0, 0]]).heights.tolist()
    [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    """
    grains = _grains_of("start", start)
    return _Grid(grains.shape, joins).solve(
        _native.stabilise,
        grains,
        odometer=bool(odometer),
        head_start=bool(head_start),
        synchronous=bool(synchronous),
        iterations=whole_or_none("iterations", iterations),
    )


def identity(shape: int | Sequence[int] | None = None, **joins: Unpack[Joins]) -> Heights:
    """The identity of the group. The shape counts live cells, rows first; by default it is the mask's."""
    grid = _Grid.empty(shape, joins)
    return grid.solve(_native.identity, grid.lattice.width, grid.lattice.rows).heights


@overload
def pile(
    grains: Count, *, background: int = 0, lattice: str = "square", odometer: Literal[False] = False
) -> Heights: ...
@overload
def pile(
    grains: Count, *, background: int = 0, lattice: str = "square", odometer: Literal[True]
) -> Stabilised: ...
def pile(
    grains: Count, *, background: int = 0, lattice: str = "square", odometer: bool = False
) -> Heights | Stabilised:
    """So many grains on one cell of the unbounded lattice, stabilised, and cropped to where they went.

    background: grains on every cell at the start; up to 2 on the square lattice.
    odometer: give a `Stabilised`, with the heights and the odometer, in place of the heights.
    """
    count, below = whole("grains", grains), whole("background", background)
    plane = Lattice.of((1,) * dimensions_of(lattice), lattice, None).domain()
    work = Work("pile", (count, below, lattice, odometer))
    solved = perform(work, lambda job: _native.pile(job, count, below, plane, bool(odometer)))
    (rows, width), layers = solved[0].shape, solved[-1]
    shape = (layers, rows // layers, width)[-dimensions_of(lattice) :]
    done = _stabilised(solved, shape, Lattice.of(shape, lattice, None).domain())
    return done if odometer else done.heights


def add(a: ArrayLike, b: ArrayLike, **joins: Unpack[Joins]) -> Heights:
    """The group's operation: the sum, cell by cell, stabilised."""
    first, second = _grains_of("a", a), _grains_of("b", b)
    if first.shape != second.shape:
        raise ValueError(f"Grids of the shapes {first.shape} and {second.shape} can't be added.")
    return _Grid(first.shape, joins).solve(_native.add, first, second).heights


def inverse(a: ArrayLike, **joins: Unpack[Joins]) -> Heights:
    """The recurrent configuration whose sum with `a` is equivalent to no sand."""
    grains = _grains_of("a", a)
    return _Grid(grains.shape, joins).solve(_native.recurrent, grains, inverts=True).heights


def recurrent(a: ArrayLike, **joins: Unpack[Joins]) -> Heights:
    """The one recurrent configuration that is equivalent to `a`."""
    grains = _grains_of("a", a)
    return _Grid(grains.shape, joins).solve(_native.recurrent, grains, inverts=False).heights


def is_recurrent(a: ArrayLike, **joins: Unpack[Joins]) -> bool:
    """Whether `a` is stable, and passes Dhar's burning test."""
    grains = _grains_of("a", a)
    return _Grid(grains.shape, joins).call(_native.is_recurrent, grains)


def _integer_of(digits: str) -> int:
    # int() refuses more than 4300 digits of text.
    return int(decimal.Decimal(digits))


def order(a: ArrayLike, **joins: Unpack[Joins]) -> int:
    """The least k from 1 for which k times `a` is equivalent to no sand. Up to 4096 live cells."""
    grains = _grains_of("a", a)
    return _integer_of(_Grid(grains.shape, joins).call(_native.order, grains))


def group_order(shape: int | Sequence[int] | None = None, **joins: Unpack[Joins]) -> int:
    """The number of recurrent configurations. Up to 4096 live cells.

    >>> scree.sandpile.group_order((2, 2))
    192
    """
    grid = _Grid.empty(shape, joins)
    return _integer_of(grid.call(_native.group_order, grid.lattice.width, grid.lattice.rows))
