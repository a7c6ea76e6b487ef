"""Checks of arguments, so that a bad one gets a sentence that names it."""

import numbers
import reprlib
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Place = Sequence[int]
# So that a million can be written 1e6.
Count = int | float

LONGEST_SIDE = 2**30


def whole(name: str, value: object, least: int = 0, bits: int = 62) -> int:
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or not least <= value <= 2**bits:
        raise ValueError(
            f"{name} must be a whole number from {least} to 2^{bits}, not {reprlib.repr(value)}."
        )
    return int(value)


def whole_or_none(name: str, value: object, least: int = 0) -> int | None:
    return None if value is None else whole(name, value, least)


def seed_of(value: object) -> int:
    if (seed := whole("seed", value, bits=64)) == 2**64:
        raise ValueError("seed must be below 2^64.")
    return seed


def real(name: str, value: object) -> float:
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, int | float) or not -sys.float_info.max <= value <= sys.float_info.max:
        raise ValueError(f"{name} must be a finite number, not {reprlib.repr(value)}.")
    return float(value)


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; not {reprlib.repr(value)}.")
    return value


def items_of(name: str, value: object) -> list[Any]:
    if not isinstance(value, Iterable) or isinstance(value, str):
        raise ValueError(f"{name} must be a sequence, not {reprlib.repr(value)}.")
    return list(value)


def shape_of(name: str, value: object, dimensions: int) -> tuple[int, ...]:
    """One number stands for that many equal sides."""
    sides = [value] * dimensions if isinstance(value, numbers.Real) else items_of(name, value)
    return tuple(whole(f"Each side of {name}", side, least=1, bits=30) for side in sides)


def place_in(name: str, value: object, shape: tuple[int, ...]) -> tuple[int, ...]:
    """As in NumPy, a negative index counts from the end."""
    indices = items_of(name, value)
    if len(indices) != len(shape) or not all(
        isinstance(index, int | np.integer) and -side <= index < side
        for index, side in zip(indices, shape, strict=True)
    ):
        raise ValueError(f"{name} must be an index into the shape {shape}, not {reprlib.repr(value)}.")
    return tuple(int(index) % side for index, side in zip(indices, shape, strict=True))


def places_in(name: str, values: object, shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [place_in(f"Each of {name}", value, shape) for value in items_of(name, values)]


def array_of(name: str, value: ArrayLike, dimensions: Collection[int], kinds: str = "biuf") -> Array:
    """With no copy if it is an array already. `kinds` are NumPy's letters."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked cells; fill them first.")
    array = np.asarray(value)
    if array.dtype.kind not in kinds:
        raise ValueError(f"{name} must hold {'' if 'c' in kinds else 'real '}numbers, not {array.dtype}.")
    if array.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise ValueError(f"{name} must have {wanted} dimensions, not the shape {array.shape}.")
    if array.size == 0:
        raise ValueError(f"{name} has no cells: its shape is {array.shape}.")
    return array


def contiguous(array: Array, dtype: np.dtype[Any] | type) -> Array:
    """As the library reads it. Only an array that is not so already is copied."""
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def mask_of(mask: ArrayLike, shape: tuple[int, ...] | None) -> Array:
    array = array_of("mask", mask, (2, 3))
    if shape is not None and array.shape != shape:
        raise ValueError(f"The mask has the shape {array.shape}, but the grid has {shape}.")
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError("The mask holds NaN; it must be zero or not zero.")
    if not array.any():
        raise ValueError("The mask has no live cell.")
    return contiguous(array, np.bool_)
