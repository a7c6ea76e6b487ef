import json
import os
import subprocess
import unittest
from pathlib import Path
from typing import Any

from scree_lab.machines import read_machine
from tests.support import TOOLS, LabTest
from tests.test_real_apps import APPS


class MachineTest(LabTest):
    def test_a_file_is_read_as_editors_save_it(self) -> None:
        Path("m.toml").write_bytes(b"\xef\xbb\xbf# mine\r\ncores = 8\r\ngpus = 2.0\r\ngpu_speed = 1e2")
        self.assertEqual(read_machine(Path("m.toml")), {"cores": 8, "gpus": 2, "gpu_speed": 100})

    def test_bad_requests_are_refused_before_anything_is_built(self) -> None:
        for naming, text in [
            ("no key 'core'", b"core = 8"),
            ("how many cores", b"gpus = 1"),
            ("whole number from 0 to 256", b"cores = 2.5"),
            ("gpu_speed must be", b"cores = 1\ngpu_speed = nan"),
            ("not TOML", b"cores: 8"),
            ("not UTF-8", "cores = 8".encode("utf-16")),
        ]:
            Path("m.toml").write_bytes(text)
            self.assert_refused(naming, "simulate", "--machine", "m.toml", "--", "wave2d")
        on_server = ("simulate", "--machine", "server")
        self.assert_refused("no machine 'laptop'", "simulate", "--machine", "laptop", "--", "wave2d")
        self.assert_refused("a core or a GPU", *on_server, "--cores", "0", "--", "wave2d")
        self.assert_refused("from 1 to 256", *on_server, "--nodes", "999", "--", "wave2d")
        self.assert_refused("after --", *on_server)
        self.assert_refused("no app 'ls'", *on_server, "--", "ls")
        self.assert_refused("--view", *on_server, "--", "wave2d", "--view")

    def test_a_sweep_runs_its_jobs_on_the_machine(self) -> None:
        words = ["sweep", "wave2d", "-o", "t.csv", "--ranks", "4", "--repeats", "1", "--dry-run"]
        (line,) = self.printed("simulate", "--machine", "cluster", "--cores", "2", "--", *words)
        self.assertTrue(line.endswith("simulate --machine cluster --nodes 4 --cores 2 -- wave2d"), line)


@unittest.skipUnless(os.environ.get("SCREE_SIMULATE"), "it takes minutes to build: scripts/check-simulator")
class SimulationTest(LabTest):
    def simulate(self, command: str) -> subprocess.CompletedProcess[str]:
        words = [TOOLS / "scree-lab", "simulate", "--json", "--machine", *command.split()]
        return subprocess.run(words, capture_output=True, text=True, check=False)

    def report(self, command: str) -> dict[str, Any]:
        finished = self.simulate(command)
        self.assertEqual((finished.returncode, finished.stderr), (0, ""), command)
        return json.loads(finished.stdout)

    def real(self, job: str) -> dict[str, Any]:
        app, *flags = job.split()
        return json.loads(subprocess.check_output([APPS / app, *flags, "--json"]))

    def test_results_that_are_asked_for_are_the_real_ones(self) -> None:
        Path("far.toml").write_text("nodes = 3\ncores = 1\ngpus = 1\nnetwork_latency = 1e-3")
        for job, key in [
            ("asandpile --identity --cells 402 --disc -sh", "hash"),
            ("asandpile -s 700 -a alea -ts 64 -sh", "hash"),
            ("ssandpile -s 4096 -i 4096 -sh", "hash"),
            ("wave2d -s 1500 -i 1500 --strike 9,9", "energy"),
            ("wave2d -s 64 --round -i 999", "energy"),
            ("percolation -p 0.71 --width 1024 --height 1024 --replicas 8192", "density"),
            ("percolation -p 0.71 --width 999", "density"),
        ]:
            expected = self.real(job)[key]
            for machine in ("workstation --cores 2", "gpu-node --cores 0", "far.toml"):
                report = self.report(f"{machine} -- {job}")
                self.assertEqual((report[key], report["kernels_ran"]), (expected, True), (machine, job))

    def test_a_dense_job_holds_no_grid_and_gives_no_result(self) -> None:
        report = self.report("server -- wave2d -s 131072 -i 16")
        self.assertEqual((report["simulated"], report["kernels_ran"], report["energy"]), (True, False, None))

    def test_a_gpu_takes_its_share(self) -> None:
        report = self.report("workstation -- ssandpile -s 16384 -i 8192 --trace-file t.paje")
        self.assertTrue(report["tasks"]["cuda"] > 100 < report["tasks"]["cpu"], report)
        found = json.loads(self.lab("analyse", "t.paje", "--json").out)
        self.assertEqual(set(found["bytes_by_link"]), {"cuda0 -> host", "host -> cuda0"})

    def test_ranks_send_nothing_for_a_small_job_on_a_slow_network(self) -> None:
        Path("far.toml").write_text("nodes = 2\ncores = 1\nnetwork_latency = 5e-4")
        for job in ("asandpile --identity --cells 501 --disc", "percolation --width 65536 --height 8192"):
            self.assertEqual(self.report(f"far.toml -- {job}")["messages"], 0)

    def test_an_error_keeps_its_sentence_and_its_status(self) -> None:
        finished = self.simulate("cluster --nodes 2 -- wave2d --sched nonsense")
        self.assertEqual((finished.returncode, finished.stdout, finished.stderr.count("\n")), (2, "", 1))

    def test_a_sweep_and_a_users_program_run(self) -> None:
        sweep = [
            "sweep",
            "wave2d",
            "-o",
            "t.csv",
            "--workers",
            "1",
            "8",
            "--repeats",
            "1",
            "--",
            "-s",
            "2048",
        ]
        self.printed("simulate", "--machine", "server", "--", *sweep, "-i", "64")
        rows = [(row["machine"], row["threads"]) for row in self.timings()]
        self.assertEqual(rows, [("simulated server", "1"), ("simulated server", "8")])
        finished = self.simulate(f"workstation -- {TOOLS.parent / 'examples' / 'life.cpp'}")
        self.assertEqual(finished.returncode, 0, finished.stderr)
