"""Avalanches on a driven sandpile: the models of Bak, Tang and Wiesenfeld, of Manna, and of Oslo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scree import _native
from scree._arguments import Count, Place, choice, place_in, seed_of, shape_of, whole, whole_or_none
from scree._calls import Work, perform
from scree._lattices import Lattice, dimensions_of
from scree._pictures import png_of_power_laws

__all__ = ["Avalanches", "Estimate", "Histogram", "run"]

_QUANTITIES = ("topplings", "area", "duration", "loss")


class Estimate(NamedTuple):
    """A mean and its standard error, from how the chains differ. With one chain, the error is NaN."""

    value: float
    error: float


class Histogram(NamedTuple):
    """A bin holds low <= value < high. There is one for each value below 8, then four a doubling."""

    low: NDArray[np.int64]
    high: NDArray[np.int64]
    counts: NDArray[np.int64]
    density: NDArray[np.float64]
    """The probability of each value in the bin."""


@dataclass(frozen=True, eq=False, repr=False)
class Avalanches:
    """What the drops did. Drop d fell on chain d mod `chains`, so only every so many make a time series."""

    model: str
    shape: tuple[int, ...]
    drops: int
    chains: int
    means: dict[str, Estimate]
    """Of topplings, area, duration and loss, for a dropped grain."""
    histograms: dict[str, Histogram]
    """Of the same four."""
    density: Estimate
    """Grains a cell."""
    height_probabilities: list[Estimate]
    largest: NDArray[np.uint16]
    """How often each cell toppled in the largest avalanche, up to 65535."""
    _log: NDArray[np.int64] | None

    def _logged(self, row: int) -> NDArray[np.int64]:
        if self._log is None:
            raise ValueError("With log=False there are only the means and the histograms.")
        return self._log[row]  # type: ignore[no-any-return]

    @property
    def topplings(self) -> NDArray[np.int64]:
        """In each drop's avalanche."""
        return self._logged(0)

    @property
    def area(self) -> NDArray[np.int64]:
        """The cells that toppled, for each drop."""
        return self._logged(1)

    @property
    def duration(self) -> NDArray[np.int64]:
        """In synchronous steps, for each drop."""
        return self._logged(2)

    @property
    def loss(self) -> NDArray[np.int64]:
        """The grains that left the grid, for each drop."""
        return self._logged(3)

    @property
    def sites(self) -> tuple[NDArray[np.intp], ...]:
        """Where the grains fell: an array of indices for each axis."""
        return np.unravel_index(self._logged(4) * self.shape[-1] + self._logged(5), self.shape)

    def __repr__(self) -> str:
        mean = self.means["topplings"].value
        return f"<Avalanches: {self.model} on {self.shape}, {self.drops} drops, {mean:.6g} topplings a drop>"

    def _repr_png_(self) -> bytes:
        curves = {name: (bins.low, bins.density) for name, bins in self.histograms.items()}
        return png_of_power_laws(curves, across="size")


def _histogram_of(counts: list[int], lowest: list[int], drops: int) -> Histogram:
    counted = np.trim_zeros(np.array(counts), "b")
    edges = np.array(lowest[: len(counted) + 1])
    return Histogram(edges[:-1], edges[1:], counted, counted / np.diff(edges) / drops)


def run(
    shape: int | Sequence[int],
    *,
    drops: Count = 100_000,
    seed: int = 0,
    model: str = "btw",
    lattice: str | None = None,
    periodic: str | bool | None = None,
    sinks: Sequence[Place] = (),
    at: Place | None = None,
    chains: int | None = None,
    log: bool = True,
) -> Avalanches:
    """Drops grains on a stationary pile, one at a time, and measures each avalanche.

    shape: of the live cells. For oslo, the length of the line.
    model: btw, manna or oslo.
    lattice, periodic, sinks: as in `scree.sandpile`.
    at: the cell that every grain falls on; by default each falls at random.
    chains: independent piles, which take the drops in turn; by default up to 64. They decide the result, and
        workers don't.
    log: whether to keep every drop, at 48 bytes each.

    >>> done = scree.avalanches.run((16, 16), drops=1000)
    >>> done.topplings.shape
    (1000,)
    """
    is_line = choice("model", model, ("btw", "manna", "oslo")) == "oslo"
    cells = shape_of("shape", shape, 1 if is_line else dimensions_of(lattice))
    grid = Lattice.of((1, *cells) if is_line and len(cells) == 1 else cells, lattice, periodic)
    count = whole("drops", drops, least=1)
    drained = grid.sinks(sinks)
    site = None if at is None else grid.row_and_column(place_in("at", at, grid.shape))
    rest = (drained, model, count, whole_or_none("chains", chains, least=1), seed_of(seed), site, bool(log))
    found = perform(
        Work("avalanches", (grid, rest), "drop", count),
        lambda job: _native.run_avalanches(job, grid.width, grid.rows, grid.connectivity(), *rest),
    )
    return Avalanches(
        model=model,
        shape=cells,
        drops=count,
        chains=found["chains"],
        means={name: Estimate(*found["means"][name]) for name in _QUANTITIES},
        histograms={
            name: _histogram_of(found["counts"][name], found["lowest"], count) for name in _QUANTITIES
        },
        density=Estimate(*found["density"]),
        height_probabilities=[Estimate(*pair) for pair in found["height_probabilities"]],
        largest=found["largest"].reshape(cells),
        _log=found["log"],
    )
