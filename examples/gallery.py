"""Draws the gallery's pictures from the files that the examples write: gallery.py FROM_FOLDER TO_FOLDER."""

import sys
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Panel = tuple[str, NDArray[np.float64]]


def draw(path: Path, colours: str, limits: tuple[float, float], panels: Sequence[Panel]) -> None:
    figure = plt.figure(figsize=(3.4 * len(panels) + 0.6, 3.2), layout="constrained")
    for number, (title, values) in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), number, title=title)
        aspect = 1 if values.shape[0] < 2 * values.shape[1] else 0.75 * values.shape[1] / values.shape[0]
        image = axes.imshow(values, cmap=colours, vmin=limits[0], vmax=limits[1], aspect=aspect)
    figure.colorbar(image, shrink=0.8)
    figure.savefig(path, dpi=80)


def main(source: Path, target: Path) -> None:
    def load(name: str) -> NDArray[np.float64]:
        return np.asarray(np.load(source / f"{name}.npy"), dtype=np.float64)

    wave = [("Step 560", load("acoustic")), ("Step 1120", load("acoustic_later"))]
    traces = ("Receivers across, steps down", load("acoustic_traces"))
    draw(target / "acoustic.png", "RdBu_r", (-0.08, 0.08), [*wave, traces])
    draw(target / "jacobi.png", "viridis", (0, 0.074), [("u", load("jacobi"))])
    draw(target / "ising.png", "gray", (-1, 1), [("Spins at T = 2", load("ising"))])
    draw(target / "gray-scott.png", "magma", (0, 0.4), [("v after 10000 steps", load("gray_scott"))])
    block = load("heat_3d")
    draw(
        target / "heat-3d.png",
        "inferno",
        (20, 65),
        [(f"Layer {layer}", block[layer]) for layer in (0, 12, 24)],
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
