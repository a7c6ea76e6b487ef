import os
import shutil
import subprocess
import time
from pathlib import Path
from unittest import mock

from tests.support import FAKE_APP, TOOLS, LabTest

SWEEP = ("sweep", FAKE_APP, "-o", "t.csv", "--repeats", "1")


def calls() -> list[str]:
    return [line.partition(" -of ")[0] for line in Path("calls").read_text().splitlines()]


class SweepTest(LabTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ))
        for name in ("OMP_NUM_THREADS", "OMP_SCHEDULE", "MPIRUN"):
            os.environ.pop(name, None)

    def test_each_variant_gets_the_settings_that_it_has(self) -> None:
        flags = "--variants seq omp starpu --workers 1 2 --schedulers dmda --omp-schedules static,1 -- -a big"
        self.printed(*SWEEP, *flags.split())
        expected = [
            "threads= schedule= -v seq -a big",
            "threads=1 schedule=static,1 -v omp -a big",
            "threads=2 schedule=static,1 -v omp -a big",
            "threads= schedule= -v starpu --workers 1 --sched dmda -a big",
            "threads= schedule= -v starpu --workers 2 --sched dmda -a big",
        ]
        self.assertEqual(calls(), expected)
        self.assertEqual(len(self.timings()), 5)

    def test_size_is_each_apps_own_flag_and_default_is_a_kernel(self) -> None:
        for app, flag in [("percolation", "--width"), ("avalanches", "--cells"), ("wave2d", "-s")]:
            Path(app).symlink_to(FAKE_APP)
            flags = "-o t.csv --repeats 1 --sizes 2^8 --kernels default --depths default --dry-run"
            self.assertEqual(
                self.printed("sweep", f"./{app}", *flags.split()), [f"./{app} {flag} '2^8' -wt default"]
            )

    def test_ranks_go_through_the_launcher(self) -> None:
        Path("launch").write_text('#!/bin/sh\n[ "$1" = --flag ] && export RANKS=$3 && shift 3 && exec "$@"\n')
        Path("launch").chmod(0o755)
        os.environ["MPIRUN"] = "./launch --flag"
        self.printed(*SWEEP, "--ranks", "1", "3")
        self.assertEqual([row["config"].split(",")[0] for row in self.timings()], ["ranks=1", "ranks=3"])

    def test_the_default_tile_is_told_from_the_same_one_named(self) -> None:
        self.printed(*SWEEP, "--tiles", "default", "--tile-widths", "8", "32", "--tile-heights", "32")
        lines = self.printed("heatmap", "t.csv")
        self.assertEqual(lines[0], "starpu: best 8x32, 40 ms; default 32x32, 64 ms (+60.0%)")
        self.assertEqual(lines[2], "32 40 64")

    def test_a_failed_run_is_reported_and_the_rest_go_on(self) -> None:
        finished = self.lab(*SWEEP, "--schedulers", "failing", "silent", "dmda")
        self.assertEqual(finished.status, 1)
        self.assertIn("--sched failing: status 2: fake_app: No such scheduler.", finished.err)
        self.assertIn("--sched silent: it wrote no timing row", finished.err)
        self.assertEqual([row["schedule"] for row in self.timings()], ["dmda"])

    def test_a_run_over_the_limit_fails(self) -> None:
        finished = self.lab(*SWEEP, "--schedulers", "hanging", "--time-limit", "0.1")
        self.assertEqual(finished.status, 1)
        self.assertIn("over the time limit", finished.err)

    def test_results_must_agree_also_with_those_of_an_earlier_sweep(self) -> None:
        self.printed(*SWEEP, "--sizes", "32", "64")
        for _ in range(2):
            finished = self.lab(*SWEEP, "--schedulers", "wrong")
            self.assertEqual(finished.status, 1)
            self.assertIn("gave other, but 't.csv', line 3 gave r64", finished.err)

    def test_an_interrupted_sweep_ends_its_run_and_can_be_continued(self) -> None:
        with subprocess.Popen([TOOLS / "scree-lab", *SWEEP, "--schedulers", "dmda", "hanging"]) as sweep:
            while not Path("hanging").exists() and sweep.poll() is None:
                time.sleep(0.01)
            sweep.terminate()
        self.assertEqual(sweep.returncode, 143)
        self.assertRaises(ProcessLookupError, os.kill, int(Path("hanging").read_text()), 0)
        self.assertEqual({path.name for path in Path().iterdir()}, {"calls", "hanging", "t.csv"})

        Path("t.csv").write_text("\ufeff" + Path("t.csv").read_text().rstrip(), newline="\r\n")
        self.printed(*SWEEP, "--schedulers", "dmda", "lws", "--repeats", "2")
        self.assertEqual([row["schedule"] for row in self.timings()], ["dmda", "lws", "dmda", "lws"])

    def test_bad_requests_are_refused_before_any_run(self) -> None:
        Path("other.csv").write_text("a,b\n")
        self.assert_refused("no program 'nothing'", "sweep", "nothing", "-o", "t.csv")
        for naming, flags in [
            ("'0' is not", "--workers 0"),
            ("N, WxH or default", "--tiles 3x"),
            ("go together", "--tile-widths 8"),
            ("the sweep's --tiles", "-- -ts 8"),
            ("OpenMP variant", "--omp-schedules static"),
            ("not the header", "-o other.csv"),
            ("missing or read-only", "-o missing/t.csv"),
        ]:
            self.assert_refused(naming, *SWEEP, *flags.split())
        self.assertFalse(Path("calls").exists())

    def test_the_launcher_finds_an_installed_package(self) -> None:
        shutil.copytree(TOOLS / "scree_lab", "share/scree/scree_lab")
        Path("bin").mkdir()
        shutil.copy(TOOLS / "scree-lab", "bin")
        self.assertIn(b"heatmap", subprocess.check_output(["bin/scree-lab", "--help"]))
