"""The models' own results: the wave's spectrum and percolation's decay."""

import math
from argparse import Namespace
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from scree_lab.errors import InputError
from scree_lab.figures import colour_of, legend_beside, panels, picture
from scree_lab.tables import Row, print_table, read_some_rows

NAMED_PEAKS = 12
DECAY_FIGURES = ("density", "survival", "spread")


@dataclass(frozen=True, order=True)
class Peak:
    hertz: float
    amplitude: float
    mode: str
    theory_hertz: float


def peak_of(row: Row) -> Peak:
    mode = f"({row.whole_number('m')},{row.whole_number('n')})" if row.cells["m"] else ""
    return Peak(row.number("frequency_hz"), row.number("amplitude"), mode, row.number_or_nan("theory_hz"))


def spectrum(options: Namespace) -> None:
    rows = read_some_rows(options.input, ["frequency_hz", "amplitude", "m", "n", "theory_hz"])
    peaks = sorted(peak for peak in map(peak_of, rows) if peak.amplitude > 0)
    if not peaks:
        raise InputError(f"'{options.input}' has no peak with an amplitude above 0.")
    strongest = max(peak.amplitude for peak in peaks)
    decibels = [20 * (math.log10(peak.amplitude) - math.log10(strongest)) for peak in peaks]
    print_table(
        ["mode", "Hz", "theory Hz", "dB"],
        (
            (peak.mode or "-", f"{peak.hertz:.3f}", f"{peak.theory_hertz:.3f}".replace("nan", "-"), level)
            for peak, level in zip(peaks, decibels, strict=True)
        ),
    )
    if not options.output:
        return
    floor = min(decibels) - 5
    with picture(options.output, 11, 5) as figure:
        axes = figure.add_subplot(xlabel="frequency (Hz)", ylabel="amplitude (dB)", ylim=(floor, 8))
        axes.vlines([peak.hertz for peak in peaks], floor, decibels, linewidth=1, label="measured")
        if not all(math.isnan(peak.theory_hertz) for peak in peaks):
            axes.plot([peak.theory_hertz for peak in peaks], decibels, ".", color="C1", label="theory")
        for level, peak in sorted(zip(decibels, peaks, strict=True), reverse=True)[:NAMED_PEAKS]:
            axes.text(peak.hertz, level + 1, peak.mode, ha="center", va="bottom", rotation=90, fontsize=7)
        axes.set_xlim(left=0)
        axes.grid()
        axes.legend()


@dataclass(frozen=True)
class Series:
    """One figure of one p against time, with NaN where it has no value."""

    times: list[int]
    values: list[float]
    errors: list[float]

    def drawable(self) -> list[tuple[int, float, float]]:
        """What has a place on log axes."""
        points = zip(self.times, self.values, self.errors, strict=True)
        return [(time, value, error) for time, value, error in points if time > 0 and value > 0]

    def late_slope(self) -> float:
        """Of the log against log time, over the last decade; NaN if it died."""
        late = [(time, value) for time, value, _ in self.drawable() if 10 * time >= self.times[-1]]
        if len(dict(late)) < 2 or not self.values[-1] > 0:
            return math.nan
        log_times, log_values = np.log(np.array(late, dtype=float)).T
        return round(float(np.polyfit(log_times, log_values, 1)[0]), 4) + 0.0


def series_of(rows: list[Row], figure: str) -> Series:
    rows = sorted(rows, key=lambda row: row.whole_number("time"))
    return Series(
        [row.whole_number("time") for row in rows],
        [row.number_or_nan(figure) for row in rows],
        [row.number_or_nan(f"{figure}_error") for row in rows],
    )


def decay(options: Namespace) -> None:
    rows_by_p = defaultdict(list)
    for row in read_some_rows(options.input, ["time", "density", "survival", "p"]):
        rows_by_p[row.number("p")].append(row)
    curves = {p: {name: series_of(rows_by_p[p], name) for name in DECAY_FIGURES} for p in sorted(rows_by_p)}
    shown = [name for name in DECAY_FIGURES if any(series[name].drawable() for series in curves.values())]
    if not shown:
        raise InputError(f"'{options.input}' has no wet site after row 0, so there is no decay to show.")
    print_table(
        ["p", "last row", *shown, *(f"slope of {name}" for name in shown)],
        (
            (
                *(f"{p:.10g}", series["density"].times[-1]),
                *(series[name].values[-1] for name in shown),
                *(series[name].late_slope() for name in shown),
            )
            for p, series in curves.items()
        ),
    )
    if not options.output:
        return
    with picture(options.output, 1.5 + 4.2 * len(shown), 4.5) as figure:
        for axes, name in zip(panels(figure, len(shown), len(shown)), shown, strict=True):
            axes.set(xscale="log", yscale="log", xlabel="row", ylabel=name)
            axes.grid()
            for place, (p, series) in enumerate(curves.items()):
                times, values, errors = np.array(series[name].drawable(), dtype=float).reshape(-1, 3).T
                colour = colour_of(place, len(curves))
                axes.plot(times, values, color=colour, label=f"p = {p:.10g}")
                low = np.maximum(values - errors, values / 10)  # a band down to 0 would have no end
                axes.fill_between(times, low, values + errors, color=colour, alpha=0.2, linewidth=0)
        legend_beside(axes)
