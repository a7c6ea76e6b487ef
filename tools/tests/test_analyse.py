import json
from pathlib import Path
from typing import Any

from scree_lab.analyse import analysis_of
from scree_lab.bounds import area_bound, critical_path
from scree_lab.idle import idle_time
from scree_lab.paje import Details, Task, Tile, Trace, Transfer
from tests.support import TOOLS, LabTest

SMALL, LARGE = Tile(0, 0, 8, 8), Tile(0, 8, 8, 80)


def task(lane: int, start: float, end: float, tile: Tile = SMALL, **details: Any) -> Task:  # noqa: ANN401
    return Task(lane, "bits", start, end, tile, 0, Details(**{"ready": start, "taken": start} | details))


def trace_of(tasks: list[Task], devices: list[str], ranks: list[int] | None = None) -> Trace:
    lanes = list(range(len(devices)))
    trace = Trace(Path("t"), [f"w{lane}" for lane in lanes], lanes, tasks, [], max(t.end for t in tasks))
    trace.devices, trace.ranks, trace.has_details = devices, ranks or [0] * len(lanes), True
    return trace


class AnalyseTest(LabTest):
    def test_the_critical_path_follows_dependencies_and_phases(self) -> None:
        tasks = [
            task(0, 0, 1, id=1),
            task(1, 0, 3, id=2),
            task(0, 1, 5, id=3, after=(1,)),
            task(1, 3, 4, id=4, after=(1, 2)),
            task(1, 7, 9, id=5, phase=1),
        ]
        self.assertEqual([t.details.id for t in critical_path(trace_of(tasks, ["cpu"] * 2))], [1, 3, 5])

    def test_it_crosses_ranks_with_a_transfer(self) -> None:
        tasks = [task(0, 0, 4, id=1), task(1, 0, 1, id=1), task(1, 5, 7, id=3, after=(1, 2))]
        trace = trace_of(tasks, ["cpu"] * 2, [0, 1])
        trace.transfers = [Transfer(0, 1, 4, 5, 64, task=1, receipt=2)]
        found = analysis_of(trace, critical_path(trace))
        self.assertEqual((found.critical_path_seconds, found.bytes_by_link), (0.006, {"w0 -> w1": 64}))
        self.assertEqual(idle_time(trace)["other_ranks"], 3 + 2)

    def test_the_area_bound_shares_tasks_by_speed(self) -> None:
        # Five small tasks of 4 on the core or 1 on the GPU, which also has 5 of its own: 4 x = 5 + (5 - x).
        tasks = [task(0, 4 * i, 4 * i + 4) for i in range(4)] + [task(1, 0, 1), task(1, 1, 6, LARGE)]
        self.assertAlmostEqual(area_bound(trace_of(tasks, ["cpu", "cuda0"])), 8)
        self.assertAlmostEqual(area_bound(trace_of(tasks, ["cpu", "cpu"])), 11)

    def test_idle_time_has_one_cause(self) -> None:
        tasks = [task(0, 0, 4, id=1), task(1, 3, 4, id=2, ready=1, taken=2.5), task(0, 6, 7, id=3)]
        expected = {"data": 0.5, "scheduler": 1.5, "dependencies": 2, "other_ranks": 0, "outside_tasks": 4}
        self.assertEqual(idle_time(trace_of(tasks, ["cpu"] * 2)), expected)

    def test_the_error_counts_only_predicted_tasks(self) -> None:
        trace = trace_of([task(0, 0, 4, predicted=3), task(0, 4, 10, predicted=8), task(0, 10, 99)], ["cpu"])
        self.assertAlmostEqual(analysis_of(trace, []).prediction_error, 0.3)

    def test_a_trace_of_the_first_release_is_analysed(self) -> None:
        sample = str(TOOLS / "tests" / "two_ranks.paje")
        found = json.loads(self.lab("analyse", sample, "--json").out)
        self.assertEqual((found["seconds"], found["utilisation"], found["bytes_moved"]), (0.01, 0.5, 64))
        self.assertEqual((found["area_bound_seconds"] > 0, found["prediction_error"]), (True, None))
        self.assertIn("states no dependencies", self.drawn("analyse", sample)[-1])

    def test_every_sample_lies_within_its_bounds(self) -> None:
        for path in (TOOLS.parent / "traces").rglob("*.paje"):
            found = json.loads(self.lab("analyse", str(path), "--json").out)
            for bound in ("critical_path_seconds", "area_bound_seconds"):
                self.assertTrue(0 < found[bound] <= found["seconds"] * 1.001, (path, found))
            idle = sum(found["idle_seconds"].values()) / found["workers"] / found["seconds"]
            self.assertAlmostEqual(idle + found["utilisation"], 1, 4, path)
