"""Timing rows, gathered by setting, for the plots to group and name."""

import re
import statistics
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from scree_lab.errors import InputError
from scree_lab.tables import Row, read_some_rows
from scree_lab.timing_file import COLUMNS, NEEDED_COLUMNS, config_of, text_of

Settings = dict[str, str]

# What sets runs apart, in the order in which it is used to name them.
KEYS = (
    *("kernel", "size", "arg", "variant", "tiling", "label", "ranks", "threads", "devices", "schedule"),
    *("tile", "depth", "flags", "machine", "places", "result"),
)
# Those whose values speak for themselves.
BARE_KEYS = {"kernel", "arg", "variant", "label", "devices", "schedule", "flags", "machine"}


@dataclass
class Measurement:
    """The repeats of one setting. Its tile and depth are "default" where the app chose them."""

    settings: Settings
    tile: tuple[int, int]
    milliseconds: list[float] = field(default_factory=list)
    cycles: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.milliseconds)

    @property
    def workers(self) -> int:
        return int(self.settings["threads"]) * int(self.settings["ranks"])

    def matches(self, conditions: Sequence[str]) -> bool:
        """Conditions on one key are alternatives."""
        allowed = defaultdict(set)
        for key, _, value in (condition.partition("=") for condition in conditions):
            if key not in KEYS:
                raise InputError(f"There is no key '{key}'; the keys are {', '.join(KEYS)}.")
            allowed[key].add(value)
        return all(self.settings[key] in values for key, values in allowed.items())


def measurement_of(row: Row) -> Measurement:
    if not row.cells["kernel"]:  # as in a row of totals
        raise row.refuse("kernel", "a name, since each row is a run")
    config = config_of(row)
    numbers = replace(row, cells={"ranks": "1"} | config)
    left_to_app = config.get("auto", "").split("+")
    tile = row.whole_number("tilew"), row.whole_number("tileh")
    size = text_of(row, "size")
    known = {
        "size": size if re.fullmatch(r"\d+x\d+|unbounded", size) else str(row.whole_number("size")),
        "ranks": str(numbers.whole_number("ranks", 1)),
        # With accelerators alone there is no CPU worker.
        "threads": str(row.whole_number("threads")),
        "tile": "default" if "tile" in left_to_app else f"{tile[0]}x{tile[1]}",
        "depth": "default" if "depth" in left_to_app else config.get("depth", ""),
        "flags": unquote(config.get("flags", "")),
    }
    texts = config | {column: text_of(row, column) for column in COLUMNS} | known
    # A run under the clock's resolution counts as one tick, so that ratios exist.
    milliseconds = max(row.whole_number("time"), 1) / 1000
    cycles = [numbers.number("cycles_per_point")] if config.get("cycles_per_point") else []
    return Measurement({key: texts.get(key, "") for key in KEYS}, tile, [milliseconds], cycles)


def natural_order(text: str) -> list[str | int]:
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d{1,18})", text))]


def read_measurements(options: Namespace) -> list[Measurement]:
    by_settings: dict[tuple[str, ...], Measurement] = {}
    for path in options.input:
        for row in read_some_rows(path, NEEDED_COLUMNS):
            run = measurement_of(row)
            kept = by_settings.setdefault(tuple(run.settings.values()), run)
            if kept is not run:
                kept.milliseconds += run.milliseconds
                kept.cycles += run.cycles
    order = sorted(by_settings, key=lambda values: [natural_order(value) for value in values])
    chosen = [by_settings[values] for values in order if by_settings[values].matches(options.where)]
    if not chosen:
        raise InputError(f"No run has {' and '.join(options.where)}.")
    for problem in group_by(chosen, ["kernel", "size", "arg", "flags"]):
        if len({run.settings["result"] for run in problem} - {""}) > 1:
            name = describe(problem[0].settings, ["kernel", "size", "arg", "flags"])
            print(f"scree-lab: Runs of {name} differ in their results, and are kept apart.", file=sys.stderr)
    return chosen


def group_by(runs: Iterable[Measurement], keys: Sequence[str]) -> list[list[Measurement]]:
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(run.settings[key] for key in keys)].append(run)
    return list(groups.values())


def describe(settings: Settings, keys: Iterable[str]) -> str:
    return ", ".join(settings[k] if k in BARE_KEYS else f"{k} {settings[k]}" for k in keys if settings[k])


def series_over(runs: Sequence[Measurement], axes: Collection[str]) -> dict[str, list[Measurement]]:
    """The groups that differ only along the axes, each named by as little as tells it from the others."""
    keys = [key for key in KEYS if key not in axes]
    groups = group_by(runs, keys)
    firsts = [group[0] for group in groups]
    telling: list[str] = []
    for key in keys:
        if len(group_by(firsts, [*telling, key])) > len(group_by(firsts, telling)):
            telling.append(key)
    series: dict[str, list[Measurement]] = {}
    for group in groups:
        name = describe(group[0].settings, telling or ["variant"]) or "unnamed"
        while name in series:
            name += "'"
        series[name] = group
    return series


def shared_title(runs: Sequence[Measurement]) -> str:
    keys = ["kernel", "size", "arg", "flags", "threads", "machine"]
    return describe(runs[0].settings, [key for key in keys if len(group_by(runs, [key])) == 1])
