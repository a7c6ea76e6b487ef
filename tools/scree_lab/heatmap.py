"""Time over tile width and height, and how far the default tile is from the best."""

import math
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from scree_lab.errors import InputError
from scree_lab.figures import MOST_PANELS, literal, panels, picture
from scree_lab.measurements import Measurement, read_measurements, series_over, shared_title
from scree_lab.tables import format_cell, print_table

# The colours end at this many times the best, so that the good tiles can be told apart.
SLOWEST_SHADE = 3


@dataclass
class TileGrid:
    widths: list[int]
    heights: list[int]
    milliseconds: list[list[float]]  # a row a height; NaN where there is no run
    best: Measurement  # of the named tiles
    default: Measurement | None


def is_default(run: Measurement) -> bool:
    return run.settings["tile"] == "default"


def grid_of(runs: Sequence[Measurement]) -> TileGrid:
    named = {run.tile: run for run in runs if not is_default(run)}
    widths, heights = (sorted(set(sides)) for sides in zip(*named, strict=True))
    times = [[named[w, h].median if (w, h) in named else math.nan for w in widths] for h in heights]
    best = min(named.values(), key=lambda run: run.median)
    return TileGrid(widths, heights, times, best, next(filter(is_default, runs), None))


def summary_of(run: Measurement) -> str:
    return f"{run.tile[0]}x{run.tile[1]}, {format_cell(run.median)} ms"


def verdict(default: Measurement | None, best: Measurement) -> str:
    if not default:
        return f"best {summary_of(best)}; no run with the default tile"
    return f"best {summary_of(best)}; default {summary_of(default)} ({default.median / best.median - 1:+.1%})"


def place_among(side: int, sides: Sequence[int]) -> float:
    """Between the cells of the nearest sides, or at the map's edge if it is beyond them all."""
    places = np.interp(np.log1p(side), np.log1p(sides), range(len(sides)), -0.5, len(sides) - 0.5)
    return float(places)


def draw_grid(axes: Axes, name: str, grid: TileGrid) -> None:
    ratios = np.array(grid.milliseconds) / grid.best.median
    top = float(np.clip(np.nanmax(ratios), 1.2, SLOWEST_SHADE))
    image = axes.imshow(ratios, cmap="viridis_r", vmin=1, vmax=top, origin="lower", aspect="auto")
    axes.figure.colorbar(image, label="times the best", extend="max" if top == SLOWEST_SHADE else "neither")
    for (row, column), time in np.ndenumerate(grid.milliseconds):
        if not math.isnan(time):
            ink = "black" if ratios[row, column] < (1 + top) / 2 else "white"
            axes.text(column, row - 0.25, format_cell(float(time)), ha="center", va="center", color=ink)
    width, height = grid.best.tile
    corner = grid.widths.index(width) - 0.5, grid.heights.index(height) - 0.5
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="red", linewidth=2, clip_on=False))
    if grid.default:
        x, y = place_among(grid.default.tile[0], grid.widths), place_among(grid.default.tile[1], grid.heights)
        axes.plot(x, y, "*", color="white", markeredgecolor="red", markersize=16, clip_on=False, zorder=5)
    axes.set_xticks(range(len(grid.widths)), map(str, grid.widths))
    axes.set_yticks(range(len(grid.heights)), map(str, grid.heights))
    axes.set(xlabel="tile width", ylabel="tile height")
    axes.set_title(f"{literal(name)}\n{verdict(grid.default, grid.best)}", fontsize=9, pad=10)


def print_verdicts_over_depths(runs: Sequence[Measurement]) -> None:
    for name, group in series_over(runs, ["tile", "depth"]).items():
        default = next((run for run in group if is_default(run) and run.settings["depth"] == "default"), None)
        if default and any(run.settings["depth"] != "default" for run in group):
            best = min((run for run in group if run is not default), key=lambda run: run.median)
            print(f"{name}, over all depths: at depth {best.settings['depth']}, {verdict(default, best)}")


def heatmap(options: Namespace) -> None:
    runs = read_measurements(options)
    series = series_over(runs, ["tile"])
    grids = {name: grid_of(group) for name, group in series.items() if not all(map(is_default, group))}
    if not grids:
        raise InputError("No run names a tile; sweep with --tile-widths and --tile-heights.")
    for name, grid in grids.items():
        print(f"{name}: {verdict(grid.default, grid.best)}")
        print_table(
            ["ms: height \\ width", *map(str, grid.widths)],
            ([height, *times] for height, times in zip(grid.heights, grid.milliseconds, strict=True)),
        )
        print()
    print_verdicts_over_depths(runs)
    if not options.output:
        return
    if len(grids) > MOST_PANELS:
        raise InputError(f"{len(grids)} maps are too many for one picture; choose some with --where.")
    columns = min(len(grids), 2 if len(grids) == 4 else 3)
    with picture(options.output, 5.8 * columns, 4.8 * math.ceil(len(grids) / columns)) as figure:
        figure.suptitle(f"{literal(shared_title(runs))}\nms; the box is the best, the star is the default")
        for axes, (name, grid) in zip(panels(figure, len(grids), columns), grids.items(), strict=True):
            draw_grid(axes, name, grid)
