"""Speed-up, schedulers and cycles a point. A figure is the median of its repeats; whiskers span them."""

import math
import statistics
from argparse import Namespace
from collections.abc import Sequence

from matplotlib.axes import Axes

from scree_lab.errors import InputError
from scree_lab.figures import colour_of, legend_beside, literal, picture
from scree_lab.measurements import (
    KEYS,
    Measurement,
    describe,
    group_by,
    natural_order,
    read_measurements,
    series_over,
    shared_title,
)
from scree_lab.tables import print_table

# For each name, the repeats at each x.
Curves = dict[str, list[tuple[float, list[float]]]]

PROBLEM_KEYS = ["machine", "kernel", "size", "arg", "result"]
MOST_SERIES = 30


def check_drawable(count: int) -> None:
    if count > MOST_SERIES:
        raise InputError(f"{count} series are too many for one picture; choose some with --where.")


def medians_and_whiskers(samples: Sequence[Sequence[float]]) -> tuple[list[float], list[list[float]]]:
    medians = [statistics.median(values) for values in samples]
    below = [median - min(values) for median, values in zip(medians, samples, strict=True)]
    above = [max(values) - median for median, values in zip(medians, samples, strict=True)]
    return medians, [below, above]


def draw_curves(axes: Axes, curves: Curves) -> None:
    check_drawable(len(curves))
    for place, (name, points) in enumerate(curves.items()):
        xs, samples = zip(*sorted(points), strict=True)
        medians, whiskers = medians_and_whiskers(samples)
        colour = colour_of(place, len(curves))
        axes.errorbar(xs, medians, whiskers, marker="o", capsize=3, color=colour, label=literal(name))
    axes.set_ylim(bottom=0)
    axes.grid()


def baseline_of(problem: Sequence[Measurement], conditions: Sequence[str]) -> Measurement:
    candidates = [run for run in problem if run.matches(conditions)]
    if not candidates:
        name = describe(problem[0].settings, PROBLEM_KEYS)
        raise InputError(f"No run of {name} has {' and '.join(conditions)}, to be its baseline.")
    return min(candidates, key=lambda run: (run.workers or math.inf, run.median))


def speedups_of(run: Measurement, baseline: float) -> list[float]:
    """The least, the median and the most: the median of all the ratios is not the ratio of the medians."""
    return [baseline / time for time in (max(run.milliseconds), run.median, min(run.milliseconds))]


def speedup(options: Namespace) -> None:
    runs = read_measurements(options)
    baselines: dict[int, float] = {}
    for problem in group_by(runs, PROBLEM_KEYS):
        baseline = baseline_of(problem, options.baseline)
        baselines |= {id(run): baseline.median for run in problem}
        name = describe(baseline.settings, [key for key in KEYS if key != "result"])
        print(f"Baseline: {baseline.median:.3f} ms ({name})")

    # Where both ranks and threads vary, each count of ranks is a curve.
    over = "threads" if len(group_by(runs, ["threads"])) > 1 else "ranks"
    series = series_over(runs, [over])
    print_table(
        ["series", "workers", "runs", "ms", "speed-up"],
        (
            (name, run.workers, len(run.milliseconds), run.median, baselines[id(run)] / run.median)
            for name, group in series.items()
            for run in group
        ),
    )
    if not options.output:
        return
    curves: Curves = {
        name: [(run.workers, speedups_of(run, baselines[id(run)])) for run in group]
        for name, group in series.items()
    }
    with picture(options.output, 9, 5.5) as figure:
        axes = figure.add_subplot(title=literal(shared_title(runs)), xlabel="workers", ylabel="speed-up")
        workers = sorted({run.workers for run in runs})
        ideal = [count / max(workers[0], 1) for count in workers]
        axes.plot(workers, ideal, "--", color="grey", label="linear")
        draw_curves(axes, curves)
        axes.set_xticks(workers)
        legend_beside(axes)


def schedulers(options: Namespace) -> None:
    runs = read_measurements(options)
    series = series_over(runs, ["schedule"])
    print_table(
        ["setting", "scheduler", "runs", "ms", "fastest ms", "slowest ms", "over the best"],
        (
            (
                *(name, run.settings["schedule"] or "none", len(run.milliseconds)),
                *(run.median, min(run.milliseconds), max(run.milliseconds)),
                f"{run.median / min(other.median for other in group) - 1:+.1%}",
            )
            for name, group in series.items()
            for run in sorted(group, key=lambda run: run.median)
        ),
    )
    if not options.output:
        return
    check_drawable(len(series))
    names = sorted({run.settings["schedule"] for run in runs}, key=natural_order)
    heights = [len(group) + 1 for group in series.values()]
    with picture(options.output, 8, 0.8 + 0.3 * sum(heights) + 0.5 * len(series)) as figure:
        figure.suptitle(literal(shared_title(runs)))
        # A panel a setting, since sizes may be orders of magnitude apart.
        grid = figure.add_gridspec(len(series), 1, height_ratios=heights)
        for place, (name, group) in enumerate(series.items()):
            ranked = sorted(group, key=lambda run: run.median)
            labels = [run.settings["schedule"] for run in ranked]
            medians, whiskers = medians_and_whiskers([run.milliseconds for run in ranked])
            colours = [colour_of(names.index(label), len(names)) for label in labels]
            axes = figure.add_subplot(grid[place], title=literal(name))
            axes.barh(
                [literal(x) or "none" for x in labels], medians, xerr=whiskers, color=colours, capsize=3
            )
            axes.invert_yaxis()
            axes.grid(axis="x")
        axes.set_xlabel("time (ms)")


def side_of(run: Measurement) -> float:
    """Of the square with as many points."""
    sides = run.settings["size"].split("x")
    if not all(side.isdecimal() and 0 < float(side) < 1e100 for side in sides):
        raise InputError(f"The size '{run.settings['size']}' is not N or WxH, from 1.")
    return math.sqrt(float(sides[0]) * float(sides[-1]))


def cycles(options: Namespace) -> None:
    runs = [run for run in read_measurements(options) if run.cycles]
    if not runs:
        raise InputError("No run has cycles_per_point in its config; wave2d's runs do.")
    series = series_over(runs, ["size", "result"])
    curves: Curves = {name: [(side_of(run), run.cycles) for run in group] for name, group in series.items()}
    print_table(
        ["series", "size", "runs", "cycles a point"],
        (
            (name, run.settings["size"], len(run.cycles), statistics.median(run.cycles))
            for name, group in series.items()
            for run in group
        ),
    )
    if not options.output:
        return
    with picture(options.output, 9, 5.5) as figure:
        axes = figure.add_subplot(title=literal(shared_title(runs)), xlabel="size", ylabel="cycles a point")
        draw_curves(axes, curves)
        sizes = {side_of(run): run.settings["size"] for run in runs}
        axes.set_xscale("log", base=2)
        axes.set_xticks(list(sizes), list(sizes.values()), rotation=45 if len(sizes) > 10 else 0)
        axes.minorticks_off()
        legend_beside(axes)
