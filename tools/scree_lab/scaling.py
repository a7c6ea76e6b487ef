"""Finite-size scaling by moments.

If P(s) = s^-tau G(s / L^D), the q-th moment grows as L^(D (q + 1 - tau)). So the moments' exponents lie on a
line in q, whose slope is D.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scree_lab.errors import InputError
from scree_lab.histograms import Histograms

# Low orders have the least noise, but must be well above tau - 1, which for the topplings is below 1.
# The area is left out: it ends sharply at the grid's size, which the bins blur.
ORDERS = {"topplings": (1, 2, 3), "duration": (2, 3, 4)}
RESAMPLES = 400
FEWEST_AVALANCHES = 100
# The sandpile's mean topplings on N x N cells are close to this times (N + 2)^2.
SQUARE_TOPPLINGS = 0.035144

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Exponents:
    dimension: float
    dimension_error: float
    tau: float
    tau_error: float


def middles_and_counts(file: Histograms, quantity: str) -> tuple[Numbers, Numbers]:
    if quantity not in file.bins or sum(b.count for b in file.bins[quantity] if b.low) < FEWEST_AVALANCHES:
        raise InputError(f"'{file.path}' has the {quantity} of fewer than {FEWEST_AVALANCHES} avalanches.")
    bins = file.bins[quantity]
    return np.array([b.middle for b in bins]), np.array([b.count for b in bins], dtype=float)


def size_of_square(file: Histograms) -> float:
    """Only the sandpile on the open square grid writes no size."""
    middles, counts = middles_and_counts(file, "topplings")
    return max(1, round(np.sqrt(np.average(middles, weights=counts) / SQUARE_TOPPLINGS) - 2))


def log_moments(file: Histograms, quantity: str, generator: np.random.Generator) -> Numbers:
    """A row for the counts as they are, and one for each resampling of them."""
    middles, counts = middles_and_counts(file, quantity)
    samples = np.vstack([counts, generator.poisson(counts, (RESAMPLES, len(counts)))])
    sums = samples @ np.power.outer(middles, ORDERS[quantity])
    return np.asarray(np.log(sums / samples.sum(axis=1, keepdims=True)))


def dimension_and_tau(terms: Numbers, moments: Numbers, quantity: str) -> Numbers:
    """Fits the log moments to the terms, whose first is log L. Returns the two for each resampling."""
    exponents = np.einsum("s,srq->qr", np.linalg.pinv(terms)[0], moments)
    slope, intercept = np.polyfit(ORDERS[quantity], exponents, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([slope, 1 - intercept / slope])


def fit_exponents(files: Sequence[Histograms], sizes: Sequence[float], quantity: str) -> Exponents:
    """The sizes must rise. From three on, the fit has a correction in 1 / L. The errors then also cover how
    far it moves with none, between the largest two sizes, or with one that fades only as the root of that."""
    generator = np.random.default_rng(0)
    moments = np.array([log_moments(file, quantity, generator) for file in files])
    terms = np.array([[np.log(size), 1, sizes[0] / size, np.sqrt(sizes[0] / size)] for size in sizes])
    fits = [dimension_and_tau(terms[-2:, :2], moments[-2:], quantity)]
    if len(sizes) > 2:
        fits += [dimension_and_tau(terms[:, [0, 1, correction]], moments, quantity) for correction in (3, 2)]
    fitted = fits[-1]
    errors = fitted[:, 1:].std(axis=1) + np.max(
        [np.abs(fitted[:, 0] - other[:, 0]) for other in fits], axis=0
    )
    if not (np.isfinite(errors).all() and fitted[0, 0] > 0):
        raise InputError(
            f"The {quantity} does not grow with the size in these files, so there is no D to fit."
        )
    return Exponents(float(fitted[0, 0]), float(errors[0]), float(fitted[1, 0]), float(errors[1]))
