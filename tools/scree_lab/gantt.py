"""Traces as Gantt charts, each beside a map of which worker computed which tile."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray

from scree_lab.errors import InputError
from scree_lab.figures import Colour, colour_of, literal, picture
from scree_lab.paje import Tile, Trace, read_trace
from scree_lab.tables import print_table

# Beyond this many shapes, outlines would hide the fill and an SVG would be huge.
MOST_OUTLINES = 2000
# More tasks than that are blended into so many slices of time, about one a pixel.
TIME_COLUMNS = 1200
BAR_HEIGHT = 0.8


def print_utilisation(trace: Trace) -> None:
    tasks = Counter(task.lane for task in trace.tasks)
    busy: dict[int, float] = defaultdict(float)
    for task in trace.tasks:
        busy[task.lane] += task.end - task.start
    rows = [(trace.lanes[lane], tasks[lane], busy[lane], 1) for lane in trace.workers]
    rows.append(("all", len(trace.tasks), sum(busy.values()), max(len(trace.workers), 1)))
    moved = f", {len(trace.transfers)} transfers of {sum(t.size for t in trace.transfers)} bytes in all"
    print(f"{trace.path}: {trace.duration:.3f} ms{moved if trace.transfers else ''}")
    print_table(
        ["worker", "tasks", "busy ms", "utilisation"],
        ((name, count, time, f"{time / lanes / trace.duration:.1%}") for name, count, time, lanes in rows),
    )


def tile_owners(trace: Trace, round_number: int | None, kernel: str | None) -> dict[Tile, int]:
    """The lane that ran the most tasks of each tile."""
    counts = Counter(
        (task.tile, task.lane)
        for task in trace.tasks
        if task.tile.width > 0
        and round_number in (None, task.round)
        # Passes over the whole grid have slices for tiles, which would hide the real ones.
        and (kernel == task.kernel if kernel else task.round >= 0)
    )
    return {tile: lane for (tile, lane), _ in reversed(counts.most_common())}


def check_map_choice(trace: Trace, options: Namespace) -> None:
    kernels = sorted({task.kernel for task in trace.tasks})
    if options.kernel not in (None, *kernels):
        raise InputError(f"'{trace.path}' has no kernel '{options.kernel}'; it has {', '.join(kernels)}.")
    rounds = {task.round for task in trace.tasks if task.round >= 0}
    if options.round is not None and options.round not in rounds:
        held = f"rounds from {min(rounds)} to {max(rounds)}" if rounds else "no rounds"
        raise InputError(f"'{trace.path}' has no task of round {options.round}; it has {held}.")


def draw_boxes(axes: Axes, boxes: ArrayLike, colours: Sequence[Colour]) -> None:
    """Each box is its left, top, width and height."""
    left, top, width, height = np.array(boxes, dtype=float).reshape(-1, 4).T
    xs = np.stack([left, left + width, left + width, left], axis=1)
    ys = np.stack([top, top, top + height, top + height], axis=1)
    few = len(left) <= MOST_OUTLINES
    shapes = PolyCollection(
        list(np.stack([xs, ys], axis=2)), facecolors=colours, edgecolors="white", linewidths=0.3 * few
    )
    shapes.set(rasterized=not few, antialiased=few)
    axes.add_collection(shapes)


def blended_lanes(trace: Trace, colours: Sequence[Colour]) -> NDArray[np.float64]:
    """RGB for each lane and slice of time: its tasks' colours and white, by their shares of the slice."""
    lanes, starts, ends = np.array([(task.lane, task.start, task.end) for task in trace.tasks]).T
    ink = 1 - np.array(colours)[:, :3]
    edges = np.linspace(0, trace.duration, TIME_COLUMNS + 1)
    pixels = np.ones((len(trace.lanes), TIME_COLUMNS, 3))
    for lane in np.unique(lanes):
        own = lanes == lane
        times = np.column_stack([starts[own], ends[own]]).ravel()
        for channel in range(3):
            laid = (ends[own] - starts[own]) * ink[own, channel]
            so_far = np.column_stack([np.cumsum(laid) - laid, np.cumsum(laid)]).ravel()
            pixels[int(lane), :, channel] -= np.diff(np.interp(edges, times, so_far)) / edges[1]
    return pixels.clip(0, 1)


def draw_chart(axes: Axes, trace: Trace, colours: Sequence[Colour], lane_colours: dict[str, Colour]) -> None:
    half = BAR_HEIGHT / 2
    if len(trace.tasks) <= MOST_OUTLINES:
        draw_boxes(
            axes, [(t.start, t.lane - half, t.end - t.start, BAR_HEIGHT) for t in trace.tasks], colours
        )
    else:
        for lane, pixels in enumerate(blended_lanes(trace, colours)):
            extent = (0, trace.duration, lane + half, lane - half)
            axes.imshow(pixels[np.newaxis], extent=extent, aspect="auto", interpolation="antialiased")
    # An even sample of very many, which would paint the chart over.
    transfers = [*trace.transfers, *trace.copies]
    transfers = transfers[:: 1 + len(transfers) // 300]
    lines = [[(t.start, t.sender), (t.end, t.receiver)] for t in transfers]
    axes.add_collection(
        LineCollection(lines, colors="black", linewidths=0.5, alpha=0.6 if len(lines) < 100 else 0.2)
    )
    axes.set_yticks(range(len(trace.lanes)), map(literal, trace.lanes))
    for label, name in zip(axes.get_yticklabels(), trace.lanes, strict=True):
        label.set(color=lane_colours.get(name, "black"), fontweight="bold")
    axes.set(ylim=(len(trace.lanes) - 0.5, -0.5), xlabel="time (ms)", title=literal(trace.path.name))


def draw_map(axes: Axes, trace: Trace, options: Namespace, lane_colours: dict[str, Colour]) -> None:
    all_tiles = {task.tile for task in trace.tasks if task.tile.width > 0}
    if not all_tiles:
        axes.set_title("no task has a tile")
        axes.set_axis_off()
        return
    owners = tile_owners(trace, options.round, options.kernel)
    # Where a run has several tilings, the smaller tiles stay in sight.
    tiles = sorted(owners, key=lambda tile: -tile.width * tile.height)
    draw_boxes(axes, tiles, [lane_colours[trace.lanes[owners[tile]]] for tile in tiles])
    right = max(tile.left + tile.width for tile in all_tiles)
    bottom = max(tile.top + tile.height for tile in all_tiles)
    left, top = min(0, *(tile.left for tile in all_tiles)), min(0, *(tile.top for tile in all_tiles))
    title = "who computed each tile most" if options.round is None else f"round {options.round}"
    axes.set(xlim=(left, right), ylim=(bottom, top), facecolor="0.15", title=title)
    axes.set_box_aspect(float(np.clip((bottom - top) / max(right - left, 1), 0.25, 4)))


def gantt(options: Namespace) -> None:
    if len(options.input) > 2:
        raise InputError("Give one or two traces.")
    traces = [read_trace(path) for path in options.input]
    for trace in traces:
        check_map_choice(trace, options)
    for trace in traces:
        print_utilisation(trace)
    if not options.output:
        return

    workers = list(dict.fromkeys(trace.lanes[lane] for trace in traces for lane in trace.workers))
    kernels = sorted({task.kernel for trace in traces for task in trace.tasks})
    lane_colours = {name: colour_of(place, len(workers)) for place, name in enumerate(workers)}
    kernel_colours = {name: colour_of(place, len(kernels)) for place, name in enumerate(kernels)}
    height = min(max(3.6, 0.8 + 0.18 * max(len(trace.lanes) for trace in traces)), 40)
    with picture(options.output, 14, height * len(traces)) as figure:
        grid = figure.add_gridspec(len(traces), 2, width_ratios=[3, 1])
        for row, trace in enumerate(traces):
            chart = figure.add_subplot(grid[row, 0])
            if options.colour == "kernel":
                colours = [kernel_colours[task.kernel] for task in trace.tasks]
                keys = [Patch(color=colour, label=literal(name)) for name, colour in kernel_colours.items()]
                chart.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
            else:
                colours = [lane_colours[trace.lanes[task.lane]] for task in trace.tasks]
            draw_chart(chart, trace, colours, lane_colours)
            chart.set_xlim(0, max(other.duration for other in traces))
            draw_map(figure.add_subplot(grid[row, 1]), trace, options, lane_colours)
