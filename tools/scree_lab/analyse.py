"""Says why a traced run took as long as it did."""

import json
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from scree_lab.bounds import area_bound, critical_path
from scree_lab.idle import CAUSES, idle_time
from scree_lab.paje import Task, Trace, read_trace
from scree_lab.tables import print_table


@dataclass
class Analysis:
    seconds: float
    critical_path_seconds: float
    area_bound_seconds: float
    utilisation: float
    bytes_moved: int
    prediction_error: float | None
    workers: int
    tasks: int
    idle_seconds: dict[str, float]
    bytes_by_link: dict[str, int]
    prediction_error_by_kernel: dict[str, float]


def prediction_error(tasks: Sequence[Task]) -> float | None:
    """The errors' sum over the times' sum, of the tasks that have a prediction."""
    pairs = [(task.details.predicted, task.end - task.start) for task in tasks if task.details.predicted > 0]
    total = sum(real for _, real in pairs)
    return sum(abs(predicted - real) for predicted, real in pairs) / total if total else None


def analysis_of(trace: Trace, path: Sequence[Task]) -> Analysis:
    links: Counter[str] = Counter()
    for moved in [*trace.transfers, *trace.copies]:
        ends = (trace.lanes[lane].removesuffix(" memory").removesuffix(" network") for lane in moved[:2])
        links[" -> ".join(ends)] += moved.size
    by_kernel: dict[str, list[Task]] = defaultdict(list)
    for task in trace.tasks:
        by_kernel[f"{task.kernel} on {trace.devices[task.lane]}"].append(task)
    errors = {name: prediction_error(tasks) for name, tasks in sorted(by_kernel.items())}
    return Analysis(
        seconds=trace.duration / 1e3,
        critical_path_seconds=sum(task.end - task.start for task in path) / 1e3,
        area_bound_seconds=area_bound(trace) / 1e3,
        utilisation=sum(task.end - task.start for task in trace.tasks) / len(trace.workers) / trace.duration,
        bytes_moved=sum(links.values()),
        prediction_error=prediction_error(trace.tasks),
        workers=len(trace.workers),
        tasks=len(trace.tasks),
        idle_seconds={cause: time / 1e3 for cause, time in idle_time(trace).items()},
        bytes_by_link=dict(sorted(links.items())),
        prediction_error_by_kernel={name: error for name, error in errors.items() if error is not None},
    )


def print_analysis(trace: Trace, found: Analysis) -> None:
    print(f"{trace.path}: {found.tasks} tasks on {found.workers} workers, {found.utilisation:.1%} busy")
    times = {
        "the run": found.seconds,
        "critical path": found.critical_path_seconds,
        "area bound": found.area_bound_seconds,
    }
    print_table(
        ["", "ms", "share"], ((name, 1e3 * s, f"{s / found.seconds:.1%}") for name, s in times.items())
    )
    print()
    print_table(
        ["idle", "of all workers' time", "when"],
        (
            (cause, f"{s / found.workers / found.seconds:.1%}", CAUSES[cause])
            for cause, s in found.idle_seconds.items()
        ),
    )
    if found.bytes_by_link:
        print()
        print_table(["link", "MB"], ((link, size / 1e6) for link, size in found.bytes_by_link.items()))
    print()
    if found.prediction_error is not None:
        errors = found.prediction_error_by_kernel | {"all": found.prediction_error}
        print_table(["model", "error"], ((name, f"{error:.1%}") for name, error in errors.items()))
    elif trace.has_details:
        print("No task has a prediction. A run under dmda, or with STARPU_CALIBRATE=1, trains the models.")
    else:
        print("This trace states no dependencies or predictions, so neighbouring tiles stand for the first.")


def draw(output: Path, trace: Trace, found: Analysis, path: Sequence[Task]) -> None:
    # Imported late, since matplotlib takes a second.
    from scree_lab.figures import colour_of, picture
    from scree_lab.gantt import draw_chart

    kernels = sorted({task.kernel for task in trace.tasks})
    colours = {name: colour_of(place, len(kernels)) for place, name in enumerate(kernels)}
    with picture(output, 14, min(max(3.6, 1 + 0.18 * len(trace.lanes)), 40)) as figure:
        chart, causes = figure.subplots(1, 2, width_ratios=[4, 1])
        draw_chart(chart, trace, [colours[task.kernel] for task in trace.tasks], {})
        starts, ends, lanes = zip(*((task.start, task.end, task.lane) for task in path), strict=True)
        chart.hlines(lanes, starts, ends, color="black", linewidth=2, label="critical path")
        chart.axvline(1e3 * found.area_bound_seconds, color="red", linestyle="--", label="area bound")
        chart.set_xlim(0, trace.duration)
        chart.legend(loc="lower left")
        shares = [100 * time / found.workers / found.seconds for time in found.idle_seconds.values()]
        causes.barh(list(found.idle_seconds), shares)
        causes.invert_yaxis()
        causes.set(xlabel="% of all workers' time", title="idle")


def analyse(options: Namespace) -> None:
    trace = read_trace(options.input)
    path = critical_path(trace)
    found = analysis_of(trace, path)
    if options.json:
        print(json.dumps(asdict(found)))
    else:
        print_analysis(trace, found)
    if options.output:
        draw(options.output, trace, found, path)
