"""A struck drumhead, or a stiff plate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scree import _native
from scree._arguments import Count, Place, array_of, choice, contiguous, mask_of, places_in, real, whole
from scree._calls import Work, perform
from scree._pictures import png_of_fields

__all__ = ["Wave", "run"]


@dataclass(frozen=True, eq=False, repr=False)
class Wave:
    """A sheet after its steps."""

    heights: NDArray[np.float64]
    probes: NDArray[np.float64]
    """A row for each step from the first, and a column for each probe."""
    steps: int
    _before: NDArray[np.float64]  # NaN where the sheet is clamped

    @property
    def before(self) -> NDArray[np.float64]:
        """The heights a step earlier. Give both to `run` to go on."""
        return np.nan_to_num(self._before)

    def __repr__(self) -> str:
        return f"<Wave {self.heights.shape} after {self.steps} steps, {self.probes.shape[1]} probes>"

    def _repr_png_(self) -> bytes:
        return png_of_fields([np.where(np.isnan(self._before), np.nan, self.heights)], is_signed=True)


def _heights_of(name: str, heights: ArrayLike) -> NDArray[np.float64]:
    return contiguous(array_of(name, heights, (2,)), np.float64)


def run(
    heights: ArrayLike,
    *,
    steps: Count,
    c: float | None = None,
    probes: Sequence[Place] = (),
    before: ArrayLike | None = None,
    strikes: Sequence[Place] = (),
    strike_width: float | None = None,
    damping: float = 0,
    viscosity: float = 0,
    mask: ArrayLike | str | None = None,
    plate: bool = False,
    edges: str | None = None,
    poisson: float = 0.3,
) -> Wave:
    """Steps a membrane, y[t+1] = 2 y[t] - y[t-1] + c (north + south + east + west - 4 y[t]), or a plate.

    heights: of every point, edges included; it is left as it was. Held edges and clamped points stay at zero.
    c: (wave speed x step / spacing)^2, up to 1/2, and by default 0.1. For a plate,
        (kappa x step / spacing^2)^2, up to 1/16, and by default 0.05.
    probes: points to record at every step, each as (row, column).
    before: the heights a step earlier; by default the same.
    strikes: points at which to add a raised cosine, 1 high and `strike_width` points across; by default an
        eighth of the shorter side.
    damping: every mode falls by e^-damping a step.
    viscosity: a mode of w radians a step falls by about e^(-viscosity w^2 / 2) more.
    mask: an array that is zero where the sheet is clamped, or "disc".
    edges: a plate's: free, clamped or supported. By default free, but with a mask they can only be clamped.
        The motion of a free plate as a whole is taken out of the start.
    poisson: a plate's ratio, which matters only at free edges.

    >>> done = scree.wave.run(numpy.zeros((65, 65)), strikes=[(20, 30)], steps=1000, probes=[(20, 13)])
    >>> done.probes.shape
    (1000, 1)
    """
    now = _heights_of("heights", heights)
    past = now if before is None else _heights_of("before", before)
    if past.shape != now.shape:
        raise ValueError(f"The heights have the shape {now.shape}, but `before` has {past.shape}.")
    is_round = isinstance(mask, str) and choice("A mask that is no array", mask, ("disc",)) == "disc"
    live = None if mask is None or is_round else mask_of(mask, now.shape)
    if edges is None:
        edges = "supported" if not plate else "free" if mask is None else "clamped"
    held = _native.Edges.__members__[choice("edges", edges, _native.Edges.__members__)]
    struck = places_in("strikes", strikes, now.shape)
    width = (min(now.shape) - 1) / 8 if strike_width is None else real("strike_width", strike_width)
    speed = (0.05 if plate else 0.1) if c is None else real("c", c)
    medium = (
        speed,
        real("damping", damping),
        real("viscosity", viscosity),
        bool(plate),
        real("poisson", poisson),
    )
    count = whole("steps", steps)
    heard = places_in("probes", probes, now.shape)

    start = (now, past, live, is_round, held, struck, width)
    points, samples = perform(
        Work("wave", (start, medium, count, heard), "step", count),
        lambda job: _native.run_wave(job, *start, _native.Medium(*medium), count, heard),
    )
    return Wave(points.real, samples, count, points.imag)
