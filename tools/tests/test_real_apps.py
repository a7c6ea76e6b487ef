import json
import os
import subprocess
import unittest
from pathlib import Path

from tests.support import LabTest

APPS = Path(os.environ.get("SCREE_APPS", "")).resolve()


@unittest.skipUnless(os.environ.get("SCREE_APPS"), "SCREE_APPS does not name the built apps' folder")
class RealAppsTest(LabTest):
    def run_app(self, command: str) -> None:
        app, *flags = command.split()
        finished = subprocess.run([APPS / app, *flags], capture_output=True, text=True, check=False)
        self.assertEqual(finished.returncode, 0, finished.stderr)

    def sweep(self, command: str) -> None:
        app, *flags = command.split()
        self.printed("sweep", str(APPS / app), "-o", "t.csv", "--repeats", "1", *flags)

    def test_the_sandpiles_agree_over_variants_and_tiles(self) -> None:
        for app in ("asandpile", "ssandpile"):
            self.sweep(f"{app} --sizes 64 --variants seq omp starpu --workers 2 --tiles default 16")
        self.assertEqual(len(self.timings()), 12)
        self.assertIn("; default ", self.printed("heatmap", "t.csv")[0])

    def test_the_wave_gives_its_cycles(self) -> None:
        self.sweep("wave2d --sizes 32 64 --workers 1 2 -- -i 50")
        self.assertEqual(len(self.printed("cycles", "t.csv")), 1 + 4)

    def test_percolation_and_avalanches_agree_over_workers(self) -> None:
        self.sweep("percolation --sizes 256 --workers 1 2")
        self.sweep("avalanches --sizes 16 --workers 1 2 -- --drops 1000")
        self.assertEqual([row["kernel"] for row in self.timings()], ["percolation"] * 2 + ["avalanches"] * 2)

    def test_the_spectrum_is_read(self) -> None:
        self.run_app("wave2d -s 16 -i 8000 --spectrum s.csv")
        self.assertTrue(self.printed("spectrum", "s.csv")[1].startswith("(1,1)"))

    def test_the_decay_is_read(self) -> None:
        self.run_app("percolation -p 1 --width 64 --output d.csv")
        self.assertEqual(self.printed("decay", "d.csv")[1], "1 64 1 1 0 0")

    def test_the_histograms_are_read(self) -> None:
        self.run_app("avalanches --cells 16 --drops 1000 --output a.csv")
        self.assertTrue(self.printed("avalanches", "a.csv")[1].startswith("topplings 1000 "))

    def test_oslo_has_its_exact_dimension(self) -> None:
        for size in (32, 64, 128):
            self.run_app(f"avalanches --model oslo --cells {size} --drops 1e6 --output {size}.csv")
        fit = json.loads(self.drawn("avalanches", "128.csv", "32.csv", "64.csv", "--json")[0])
        self.assertEqual((fit["sizes"], fit["sizes_estimated"]), ([32, 64, 128], False))
        self.assertLess(abs(fit["D"] - 9 / 4), min(0.1, 2 * fit["D_error"]))
        self.assertLess(abs(fit["tau"] - 14 / 9), min(0.03, 2 * fit["tau_error"]))

    def test_the_square_sandpile_shows_its_size(self) -> None:
        for size in (8, 24):
            self.run_app(f"avalanches --cells {size} --output {size}.csv")
        self.assertIn("sizes 8, 24, estimated", self.printed("avalanches", "8.csv", "24.csv")[0])

    def test_a_trace_is_read(self) -> None:
        self.run_app("ssandpile -s 128 -ts 32 -i 64 --depth 8 --workers 2 --devices cpu -t")
        lanes = [line.split()[:2] for line in self.drawn("gantt", "trace.paje")[2:-1]]
        self.assertEqual(lanes, [["w0", "cpu"], ["w1", "cpu"]])
        self.assertIn("critical path", self.printed("analyse", "trace.paje")[3])
