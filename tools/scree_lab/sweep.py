"""Runs a sweep's jobs, checks their results against each other, and keeps their timings."""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from scree_lab.errors import InputError
from scree_lab.plan import Job, plan_jobs
from scree_lab.processes import run_to_end
from scree_lab.simulate import build
from scree_lab.tables import Row, read_rows, read_some_rows
from scree_lab.timing_file import COLUMNS, append_row, config_of, has_header, text_of


class RunError(Exception):
    """One run failed. The sweep goes on."""


def complaint_in(log: str, job: Job) -> str:
    """The app's own sentence if it can be told from a launcher's, else the last line with words."""
    lines = [line.strip() for line in log.splitlines() if any(map(str.isalpha, line))]
    own = [line for line in lines if line.startswith(f"{Path(job.app).name}:")]
    return (own or lines or ["it printed nothing"])[-1]


def run_job(job: Job, row_file: Path, time_limit: float | None) -> Row:
    row_file.unlink(missing_ok=True)
    with tempfile.TemporaryFile() as log:
        try:
            status = run_to_end(
                [*job.words, "-of", row_file],
                time_limit,
                env=os.environ | dict(job.environment),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
        except subprocess.TimeoutExpired:
            raise RunError(f"over the time limit of {time_limit:g} s") from None
        if status != 0:
            log.seek(0)
            ending = f"status {status}" if status > 0 else f"signal {-status}"
            raise RunError(f"{ending}: {complaint_in(log.read().decode(errors='replace'), job)}")
    if not row_file.exists():
        raise RunError("it wrote no timing row")
    try:
        rows = read_some_rows(row_file, COLUMNS)
    except InputError as error:
        raise RunError(str(error)) from None
    if len(rows) > 1:
        raise RunError(f"it wrote {len(rows)} timing rows, as an app that was built without MPI would")
    if not config_of(rows[0]).get("result"):
        raise RunError("its timing row has no result to check")
    return rows[0]


class Agreement:
    """The first result of each problem. Rows of one sweep's flags pose the same problem at the same size."""

    def __init__(self) -> None:
        self.first: dict[tuple[str, ...], tuple[str, str]] = {}

    def objection(self, row: Row, origin: str) -> str | None:
        problem = tuple(text_of(row, column) for column in ("kernel", "size", "arg"))
        # The plain wave rounds differently from the tuned one.
        problem += ("plain",) if text_of(row, "tiling") == "plain" else ()
        result = config_of(row).get("result", "")
        if result == "skipped":  # by the simulator
            return None
        expected, source = self.first.setdefault(problem, (result, origin))
        return None if result == expected else f"{origin} gave {result}, but {source} gave {expected}"


def annotated(row: Row, job: Job, app_flags: str) -> dict[str, str]:
    """With what only the sweep knows: what was left to the app, the other flags, and which job it was."""
    config = config_of(row) | {"auto": job.left_to_app, "flags": app_flags, "job": job.digest}
    return row.cells | {"config": ",".join(f"{key}={value}" for key, value in config.items() if value)}


def earlier_rows(path: Path, app_flags: str) -> list[Row]:
    rows = read_rows(path, COLUMNS) if has_header(path) else []
    return [row for row in rows if "job" in config_of(row) and config_of(row).get("flags", "") == app_flags]


def check_writable(path: Path) -> None:
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Can't append timings to '{path}': it or its folder is missing or read-only.")


def sweep(options: Namespace) -> int:
    jobs = plan_jobs(options)
    app_flags = quote(os.fsencode(shlex.join(options.app_flags)), safe=" /:^+")
    earlier = earlier_rows(options.output, app_flags)
    done = Counter(config_of(row)["job"] for row in earlier)
    # Repeats are outermost, so that a slow spell of the machine doesn't fall on one setting.
    queue = [job for repeat in range(options.repeats) for job in jobs if done[job.digest] <= repeat]
    if options.dry_run:
        print(*queue, sep="\n", end="\n" if queue else "")
        return 0
    check_writable(options.output)
    if options.machine and queue:
        build(options.app)  # now, or the first run would spend its time limit on that

    agreement = Agreement()
    digests = {job.digest for job in jobs}
    failed: set[Job] = set()
    counts = Counter(kept=len(jobs) * options.repeats - len(queue))

    def report(kind: str, text: str | None) -> None:
        if text:
            counts[kind] += 1
            tqdm.write(f"{kind}: {text}", file=sys.stderr)

    for row in earlier:
        objection = agreement.objection(row, row.place)
        report("Disagreement", objection if config_of(row)["job"] in digests else None)

    # Beside the CSV, since rank 0 may run on another machine.
    with (
        tempfile.TemporaryDirectory(prefix=".scree-lab-", dir=options.output.absolute().parent) as folder,
        tqdm(
            queue, total=counts["kept"] + len(queue), initial=counts["kept"], unit="run", disable=None
        ) as bar,
    ):
        for job in bar:
            if job in failed:  # its repeats would only wait out the same time limit
                continue
            try:
                row = run_job(job, Path(folder) / "row.csv", options.time_limit)
            except RunError as error:
                failed.add(job)
                report("Failed", f"{job}: {error}")
                continue
            append_row(options.output, annotated(row, job, app_flags))
            counts["added"] += 1
            report("Disagreement", agreement.objection(row, str(job)))

    print(
        f"Runs in '{options.output}': {counts['added']} added, {counts['kept']} there already; "
        f"{counts['Failed']} failed, {counts['Disagreement']} disagreed."
    )
    return 1 if counts["Failed"] or counts["Disagreement"] else 0
