"""Runs a command so that it, and all that it starts, end with this process."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from typing import Any

SECONDS_TO_EXIT = 5


def stop(process: subprocess.Popen[bytes]) -> None:
    """With its children. It is asked first, since only mpirun can end the ranks on other machines."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_EXIT)


def run_to_end(command: Sequence[object], time_limit: float | None = None, **how: Any) -> int:  # noqa: ANN401
    """Returns its status. `how` is for subprocess.Popen. Raises subprocess.TimeoutExpired."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **how)
    try:
        return process.wait(time_limit)
    finally:
        if process.returncode is None:
            stop(process)
