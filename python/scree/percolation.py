"""Directed percolation, on rings and on tori."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scree import _native
from scree._arguments import Count, choice, items_of, real, seed_of, whole
from scree._calls import Work, perform
from scree._pictures import png_of_power_laws

__all__ = ["Observations", "Percolation", "run"]


class Observations(NamedTuple):
    """Each has a value for each of `rows`. An error is the standard one over the replicas; NaN for one."""

    rows: NDArray[np.int64]
    density: NDArray[np.float64]
    density_error: NDArray[np.float64]
    survival: NDArray[np.float64]
    """The share of replicas with a wet site."""
    survival_error: NDArray[np.float64]
    spread: NDArray[np.float64]
    """From a single site, while any survives: the root mean square distance from the axis. Else NaN."""
    spread_error: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Observations of {len(self.rows)} rows>"


@dataclass(frozen=True, eq=False, repr=False)
class Percolation:
    """The lattices' rows, over all replicas."""

    p: float
    observed: Observations
    _density: NDArray[np.float64]

    @property
    def density(self) -> NDArray[np.float64]:
        """The share of wet sites: `density[t]` is row t's, from the start to the last."""
        if self._density.size == 0:
            raise ValueError("With every_row=False there is only observed.density.")
        return self._density

    def __repr__(self) -> str:
        last = self.observed
        return f"<Percolation at p = {self.p}: density {last.density[-1]:.6g} in row {last.rows[-1]}>"

    def _repr_png_(self) -> bytes:
        if self._density.size == 0:
            return png_of_power_laws({"density": (self.observed.rows, self.observed.density)}, "row")
        rows = np.array(_native.logarithmic_rows(self._density.size - 1))
        return png_of_power_laws({"density": (rows, self._density[rows])}, "row")


def _rows_of(rows: Iterable[int] | str, height: int) -> list[int]:
    if isinstance(rows, str):
        choice("rows, if it is no list,", rows, ("log",))
        return _native.logarithmic_rows(height)
    wanted = sorted({whole("Each of rows", row) for row in items_of("rows", rows)} | {height})
    if wanted[-1] > height:
        raise ValueError(f"Row {wanted[-1]} is past the height, {height}.")
    return wanted


def run(
    p: float,
    *,
    width: Count | Sequence[int] = 1024,
    height: Count | None = None,
    replicas: Count = 1,
    seed: int = 0,
    model: str = "site",
    p2: float | None = None,
    start: str = "full",
    rows: Iterable[int] | str = (),
    every_row: bool = True,
) -> Percolation:
    """Takes a ring of sites down from row 0, the start, to row `height`.

    p: the chance that a site with a wet parent is wet; for bond, that each bond is open.
    width: the sites in a ring; or (lines, sites) for a torus, which makes 2+1 dimensions.
    height: by default the width.
    replicas: independent lattices.
    model: site, bond or dk. Domany-Kinzel has p for one wet parent, and `p2` for two.
    start: full, or single for one wet site.
    rows: where to observe errors, survival and spread, beside the last: a list, or "log" for ten a decade.
    every_row: whether to count the density of every row, which only the CPU does.

    >>> scree.percolation.run(p=1, width=64, height=3).density.tolist()
    [1.0, 1.0, 1.0, 1.0]
    """
    sides = [whole("width", side, least=1) for side in (width if isinstance(width, Iterable) else [width])]
    if len(sides) not in (1, 2):
        raise ValueError(f"width must be a number, or (lines, sites) for a torus; not {width!r}.")
    chance = real("p", p)
    kind = choice("model", model, ("site", "bond", "dk"))
    rule = (kind, chance, None if p2 is None else real("p2", p2), seed_of(seed))
    last = sides[-1] if height is None else whole("height", height)
    observed = _rows_of(rows, last)
    is_single = choice("start", start, ("full", "single")) == "single"
    lattice = (sides[-1], sides[0] if len(sides) == 2 else None, whole("replicas", replicas, 1), is_single)
    figures, density = perform(
        Work("percolation", (rule, lattice, observed, every_row), "row", last),
        lambda job: _native.run_percolation(
            job, _native.PercolationModel(*rule), *lattice, observed, bool(every_row)
        ),
    )
    return Percolation(chance, Observations(np.array(observed), *figures), density[0])
