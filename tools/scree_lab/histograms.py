"""The histograms that avalanches writes."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scree_lab.errors import InputError
from scree_lab.tables import read_some_rows

QUANTITIES = ("topplings", "area", "duration", "loss")


@dataclass(frozen=True, order=True)
class Bin:
    low: int
    high: int
    count: int
    density: float

    @property
    def middle(self) -> float:
        """Of the whole numbers in it, on a log axis."""
        return math.sqrt(self.low * (self.high - 1))


@dataclass(frozen=True)
class Histograms:
    path: Path
    bins: dict[str, list[Bin]]
    size: float | None  # the grid's, if the file states it

    def drops(self, quantity: str) -> int:
        return sum(b.count for b in self.bins[quantity])


def read_histograms(path: Path) -> Histograms:
    bins = defaultdict(list)
    sizes = set()
    for row in read_some_rows(path, ["quantity", "low", "high", "count", "density"]):
        quantity = row.cells["quantity"].lower()
        if quantity not in QUANTITIES:
            raise row.refuse("quantity", f"one of {', '.join(QUANTITIES)}")
        low = row.whole_number("low")
        high = row.whole_number("high", least=low + 1)
        bins[quantity].append(Bin(low, high, row.whole_number("count"), row.number("density")))
        sizes.add(row.number("size", least=1) if "size" in row.cells else None)
    if len(sizes) > 1:
        raise InputError(f"'{path}' holds several sizes; give each its own file.")
    return Histograms(path, {name: sorted(bins[name]) for name in QUANTITIES if name in bins}, sizes.pop())
