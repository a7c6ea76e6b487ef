"""Where the workers' idle time went."""

import numpy as np
from numpy.typing import NDArray

from scree_lab.paje import Trace

CAUSES = {
    "data": "a task was taken, and its data was on its way",
    "scheduler": "a task was ready, but the idle worker did not get it",
    "dependencies": "all other tasks waited for those that ran",
    "other_ranks": "only other ranks had tasks",
    "outside_tasks": "there was no task at all: serial code, messages, waking the workers",
}


def count_open(spans: list[tuple[float, float]], times: NDArray[np.float64]) -> NDArray[np.int64]:
    starts, ends = np.sort(np.array(spans, dtype=float).reshape(-1, 2), axis=0).T
    return np.searchsorted(starts, times, side="right") - np.searchsorted(ends, times, side="right")


def idle_time(trace: Trace) -> dict[str, float]:
    """Milliseconds by cause, summed over the workers. A trace with no details has no ready or taken tasks."""
    spans: dict[int, dict[str, list[tuple[float, float]]]] = {
        trace.ranks[lane]: {"ready": [], "taken": [], "running": []} for lane in trace.workers
    }
    free_at = dict.fromkeys(trace.workers, 0.0)
    for task in sorted(trace.tasks, key=lambda task: (task.start, task.end)):
        own = spans[trace.ranks[task.lane]]
        own["running"].append((task.start, task.end))
        if trace.has_details:
            # A device takes its next task while the last one runs.
            taken = min(task.start, max(task.details.taken, free_at[task.lane]))
            own["taken"].append((taken, task.start))
            own["ready"].append((max(0, min(task.details.ready, taken)), taken))
        free_at[task.lane] = task.end

    all_running = [span for own in spans.values() for span in own["running"]]
    merged = np.array(sorted(all_running))
    merged[:, 1] = np.maximum.accumulate(merged[:, 1])
    gaps = [
        (end, start)
        for end, start in zip([0, *merged[:, 1]], [*merged[:, 0], trace.duration], strict=True)
        if end < start
    ]

    totals = dict.fromkeys(CAUSES, 0.0)
    for rank, own in spans.items():
        edges = np.unique(
            [0, trace.duration, *(time for each in [gaps, *own.values()] for span in each for time in span)]
        )
        times, lengths = edges[:-1], np.diff(edges)
        ready, fetching, running = (count_open(own[state], times) for state in ("ready", "taken", "running"))
        idle = sum(trace.ranks[lane] == rank for lane in trace.workers) - running - fetching
        starved = idle - np.minimum(idle, ready)
        is_empty = ready + fetching + running == 0
        in_gap = count_open(gaps, times) > 0
        counts = [
            fetching,
            idle - starved,
            starved * ~is_empty,
            starved * (is_empty & ~in_gap),
            starved * (is_empty & in_gap),
        ]
        for cause, count in zip(CAUSES, counts, strict=True):
            totals[cause] += float(count @ lengths)
    return totals
