"""Directed percolation, on rings and on tori."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scree import _native
from scree._arguments import Count, choice, items_of, real, seed_of, whole
from scree._calls import Work, perform
from scree._pictures import png_of_power_laws

__all__ = ["Percolation", "run"]


@dataclass(frozen=True, eq=False, repr=False)
class Percolation:
    """Each array has a value for each of `rows`. An error is the standard one over the replicas, or NaN for one."""

    p: float
    rows: NDArray[np.int64]
    density: NDArray[np.float64]
    """The share of wet sites."""
    density_error: NDArray[np.float64]
    survival: NDArray[np.float64]
    """The share of replicas with a wet site."""
    survival_error: NDArray[np.float64]
    spread: NDArray[np.float64]
    """From a single site, while any survives: the root mean square distance from the cone's axis. Else NaN."""
    spread_error: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Percolation at p = {self.p}: density {self.density[-1]:.6g} in row {self.rows[-1]}>"

    def _repr_png_(self) -> bytes:
        curves = {"density": (self.rows, self.density), "survival": (self.rows, self.survival)}
        return png_of_power_laws(curves, across="row")


def _rows_of(rows: str | Sequence[int], height: int) -> NDArray[np.int64]:
    if not isinstance(rows, str):
        wanted = [whole("Each of rows", row) for row in items_of("rows", rows)]
        if not wanted or wanted != sorted(wanted) or wanted[-1] > height:
            raise ValueError(f"rows must rise, from 0 to at most the height, {height}.")
        return np.array(wanted)
    is_all = choice("rows", rows, ("all", "log")) == "all"
    _native.check_rows(height, height if is_all else 0)
    return np.arange(height + 1) if is_all else np.array(_native.logarithmic_rows(height))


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
    rows: str | Sequence[int] = "all",
) -> Percolation:
    """Takes a ring of sites down from row 0, the start, to row `height`.

    p: the chance that a site with a wet parent is wet; for bond, that each bond is open.
    width: the sites in a ring; or (lines, sites) for a torus, which makes 2+1 dimensions.
    height: by default the width.
    replicas: independent lattices.
    model: site, bond or dk. Domany-Kinzel has p for one wet parent, and `p2` for two.
    start: full, or single for one wet site.
    rows: those to observe: "all", so that `density[t]` is row t's; "log", for ten a decade, which is faster; or a
        list.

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
    figures = perform(
        Work("percolation", (rule, lattice, observed), "row", int(observed[-1])),
        lambda job: _native.run_percolation(job, _native.PercolationModel(*rule), *lattice, observed),
    )
    return Percolation(chance, observed, *figures)
