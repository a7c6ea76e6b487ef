"""The avalanche histograms of one size, or the collapse of several."""

import json
import math
from argparse import Namespace
from itertools import pairwise
from pathlib import Path

from scree_lab.errors import InputError
from scree_lab.figures import colour_of, legend_beside, panels, picture
from scree_lab.histograms import Histograms, read_histograms
from scree_lab.scaling import ORDERS, Exponents, fit_exponents, size_of_square
from scree_lab.tables import print_table


def show_one(file: Histograms, output: Path | None) -> None:
    zeros = {quantity: sum(b.count for b in bins if b.low == 0) for quantity, bins in file.bins.items()}
    print_table(
        ["quantity", "drops", "with 0", "all below"],
        (
            (name, file.drops(name), zeros[name], max((b.high for b in bins if b.count), default=0))
            for name, bins in file.bins.items()
        ),
    )
    if not output:
        return
    columns = min(len(file.bins), 2)
    with picture(output, 5 * columns, 3.8 * math.ceil(len(file.bins) / columns)) as figure:
        for axes, (name, bins) in zip(
            panels(figure, len(file.bins), columns), file.bins.items(), strict=True
        ):
            axes.set(xlabel=name, ylabel="probability density")
            # A log axis has no place for the drops that set nothing off.
            axes.set_title(f"{zeros[name] / max(file.drops(name), 1):.1%} of the drops have 0", fontsize=9)
            if shown := [b for b in bins if b.low > 0 and b.density > 0]:
                axes.loglog([b.middle for b in shown], [b.density for b in shown], "o-", markersize=3)
            axes.grid()


def by_size(files: list[Histograms], given: list[int] | None) -> dict[float, Histograms]:
    if given and len(given) != len(files):
        raise InputError(f"--sizes has {len(given)} sizes for {len(files)} files.")
    if not given and len({file.size is None for file in files}) > 1:
        raise InputError("Only some of these files state a size, so they are of different models or grids.")
    sizes: list[float] = [*given] if given else [file.size or size_of_square(file) for file in files]
    ordered = sorted(zip(sizes, files, strict=True), key=lambda pair: pair[0])
    for (size, file), (next_size, next_file) in pairwise(ordered):
        if next_size < 1.1 * size:
            raise InputError(f"'{file.path}' and '{next_file.path}' are of about one size, {size:g}.")
    return dict(ordered)


def draw_collapse(files: dict[float, Histograms], fits: dict[str, Exponents], output: Path) -> None:
    with picture(output, 1 + 4.4 * len(fits), 7.6) as figure:
        all_axes = panels(figure, 2 * len(fits), len(fits))
        for column, (quantity, fit) in enumerate(fits.items()):
            plain, scaled = all_axes[column], all_axes[column + len(fits)]
            plain.set(xlabel=f"{quantity} s", ylabel="P(s)")
            scaled.set(xlabel=r"$s\,/\,L^D$", ylabel=r"$s^\tau P(s)$")
            scaled.set_title(
                rf"$D$ = {fit.dimension:.3f} ± {fit.dimension_error:.3f}, "
                rf"$\tau$ = {fit.tau:.3f} ± {fit.tau_error:.3f}",
                fontsize=9,
            )
            for place, (size, file) in enumerate(files.items()):
                bins = [b for b in file.bins[quantity] if b.low > 0 and b.density > 0]
                colour = colour_of(place, len(files))
                plain.loglog(
                    [b.middle for b in bins], [b.density for b in bins], color=colour, label=f"L = {size:g}"
                )
                scaled.loglog(
                    [b.middle / size**fit.dimension for b in bins],
                    [b.middle**fit.tau * b.density for b in bins],
                    color=colour,
                )
            plain.grid()
            scaled.grid()
        legend_beside(plain)


def avalanches(options: Namespace) -> None:
    read = [read_histograms(path) for path in options.input]
    if len(read) == 1:
        if options.sizes or options.json:
            raise InputError("--sizes and --json are for a fit, which takes the files of two sizes or more.")
        show_one(read[0], options.output)
        return
    files = by_size(read, options.sizes)
    fits = {name: fit_exponents([*files.values()], [*files], name) for name in ORDERS}
    are_estimated = not options.sizes and read[0].size is None
    if options.json:
        found = {
            name: {
                "D": fit.dimension,
                "D_error": fit.dimension_error,
                "tau": fit.tau,
                "tau_error": fit.tau_error,
            }
            for name, fit in fits.items()
        }
        print(
            json.dumps({"sizes": [*files], "sizes_estimated": are_estimated, **found["topplings"], **found})
        )
    else:
        note = ", estimated from the mean topplings; --sizes states them" if are_estimated else ""
        print(f"sizes {', '.join(f'{size:g}' for size in files)}{note}")
        for name, fit in fits.items():
            print(
                f"{name:<9}  D = {fit.dimension:.3f} +- {fit.dimension_error:.3f}"
                f"  tau = {fit.tau:.3f} +- {fit.tau_error:.3f}"
            )
    if options.output:
        draw_collapse(files, fits, options.output)
