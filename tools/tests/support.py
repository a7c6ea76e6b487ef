"""Runs scree-lab in a scratch folder."""

import contextlib
import csv
import io
import signal
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from scree_lab.cli import main
from scree_lab.timing_file import COLUMNS, HEADER

TOOLS = Path(__file__).resolve().parent.parent
FAKE_APP = str(TOOLS / "tests" / "fake_app")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def timing_line(**cells: object) -> str:
    usual = {"machine": "m", "size": 512, "tilew": 32, "tileh": 32, "threads": 1, "kernel": "ssandPile"}
    row = usual | {"variant": "starpu", "schedule": "lws", "time": 1000} | cells
    return ";".join(str(row.get(column, "")) for column in COLUMNS)


class LabTest(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.addCleanup(signal.signal, number, signal.getsignal(number))

    def lab(self, *words: str) -> Finished:
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            status = main(list(words))
        return Finished(status, out.getvalue(), err.getvalue())

    def printed(self, *words: str) -> list[str]:
        """The lines of a command that succeeds, with single spaces."""
        finished = self.lab(*words)
        self.assertEqual((finished.status, finished.err), (0, ""))
        return [" ".join(line.split()) for line in finished.out.splitlines()]

    def drawn(self, *words: str) -> list[str]:
        lines = self.printed(*words, "-o", "plot.png")
        self.assertTrue(Path("plot.png").read_bytes().startswith(b"\x89PNG"))
        return lines

    def assert_refused(self, naming: str, *words: str) -> None:
        finished = self.lab(*words)
        self.assertEqual(finished.status, 2, finished)
        self.assertEqual(finished.err.count("\n"), 1, finished)
        self.assertIn(naming, finished.err)

    def write_timings(self, *lines: str) -> None:
        Path("t.csv").write_text("\n".join([HEADER, *lines]) + "\n")

    def timings(self) -> list[dict[str, str]]:
        with Path("t.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file, delimiter=";"))
