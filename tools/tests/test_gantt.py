from pathlib import Path

from scree_lab.gantt import blended_lanes, tile_owners
from scree_lab.paje import Task, Tile, Trace, read_trace
from tests.support import TOOLS, LabTest

# Written by the library: two ranks, three workers, two tiles and three rounds.
SAMPLE = TOOLS / "tests" / "two_ranks.paje"
WEST, EAST = Tile(0, 0, 8, 8), Tile(8, 0, 8, 8)


class GanttTest(LabTest):
    def test_utilisation_is_busy_time_over_the_whole(self) -> None:
        lines = self.drawn("gantt", str(SAMPLE), str(SAMPLE), "--colour", "kernel")
        self.assertIn("10.000 ms, 1 transfers of 64 bytes", lines[0])
        expected = [
            "r0 cpu w0 2 4 40.0%",
            "r0 opencl0 w1 1 1 10.0%",
            "r1 cpu w0 2 10 100.0%",
            "all 5 15 50.0%",
        ]
        self.assertEqual(lines[2:6], expected)

    def test_a_tile_goes_to_who_ran_it_most_or_in_the_round(self) -> None:
        trace = read_trace(SAMPLE)
        for round_number, expected in [
            (None, {WEST: "r0 cpu w0", EAST: "r1 cpu w0"}),
            (2, {WEST: "r0 opencl0 w1"}),
        ]:
            owners = tile_owners(trace, round_number, None)
            self.assertEqual({tile: trace.lanes[lane] for tile, lane in owners.items()}, expected)

    def test_tasks_thinner_than_a_pixel_shade_it_by_their_share(self) -> None:
        tasks = [Task(0, "bits", start, start + 0.25, WEST, 0) for start in range(2400)]
        pixels = blended_lanes(Trace(SAMPLE, ["w"], [0], tasks, [], 2400), [(1, 0, 0, 1)] * len(tasks))
        self.assertEqual({tuple(pixel) for pixel in pixels[0].round(6)}, {(1, 0.75, 0.75)})

    def test_bad_input_is_refused(self) -> None:
        self.assert_refused("rounds from 0 to 2", "gantt", str(SAMPLE), "--round", "9")
        self.assert_refused("it has bits, burn", "gantt", str(SAMPLE), "--kernel", "x")
        self.assert_refused("one or two", "gantt", *[str(SAMPLE)] * 3)
        whole = SAMPLE.read_bytes()
        for naming, text in [
            ("no tasks", b""),
            ("line 1", b"\x89PNG"),
            ("cut short", whole.rsplit(b"\n", 2)[0]),
        ]:
            Path("a.paje").write_bytes(text)
            self.assert_refused(naming, "gantt", "a.paje")
