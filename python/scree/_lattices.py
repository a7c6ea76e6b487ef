"""A grid's lattice, sides, mask and sinks, as the library takes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from scree import _native
from scree._arguments import LONGEST_SIDE, Place, choice, mask_of, places_in

LATTICES = ("square", "triangular", "honeycomb", "moore", "cubic")


def dimensions_of(lattice: str | None) -> int:
    return 3 if lattice == "cubic" else 2


@dataclass(frozen=True)
class Lattice:
    """To the library, a solid is a grid whose rows count on through its layers."""

    shape: tuple[int, ...]
    name: str
    periodic: str = ""

    @staticmethod
    def of(shape: tuple[int, ...], name: str | None, periodic: str | bool | None) -> "Lattice":
        if name is None:
            name = "cubic" if len(shape) == 3 else "square"
        if len(shape) != dimensions_of(choice("lattice", name, LATTICES)):
            raise ValueError(
                f"The {name} lattice has {dimensions_of(name)} dimensions, not the shape {shape}."
            )
        if math.prod(shape[:-1]) > LONGEST_SIDE:
            raise ValueError("A solid can have at most 2^30 rows in all its layers.")
        axes = "xyz"[: len(shape)]
        if periodic is None or isinstance(periodic, bool):
            periodic = axes if periodic else ""
        if not isinstance(periodic, str) or not set(periodic) <= set(axes):
            raise ValueError(
                f"periodic must be True, or letters of '{axes}' (x joins left to right); not {periodic!r}."
            )
        return Lattice(shape, name, periodic)

    @property
    def width(self) -> int:
        return self.shape[-1]

    @property
    def rows(self) -> int:
        return math.prod(self.shape[:-1])

    def connectivity(self) -> _native.Connectivity:
        layers = self.shape[0] if len(self.shape) == 3 else 1
        return _native.Connectivity(self.name, [axis in self.periodic for axis in "xyz"], layers)

    def row_and_column(self, place: tuple[int, ...]) -> tuple[int, int]:
        return place[0] * self.shape[1] + place[1] if len(place) == 3 else place[0], place[-1]

    def sinks(self, places: Sequence[Place]) -> list[tuple[int, int]]:
        return [self.row_and_column(place) for place in places_in("sinks", places, self.shape)]

    def domain(self, mask: ArrayLike | str | None = None, sinks: Sequence[Place] = ()) -> _native.Domain:
        if mask is None:
            domain = _native.Domain()
        elif not isinstance(mask, str):
            domain = _native.Domain(mask_of(mask, self.shape))
        elif mask == "disc" and len(self.shape) == 2:
            domain = _native.Domain.disc(self.width, self.rows)
        else:
            raise ValueError(f"mask must be an array, or 'disc' on a flat grid; not {mask!r}.")
        return domain.joined(self.connectivity()).with_sinks(self.width, self.rows, self.sinks(sinks))
