"""Choosing the workers, the scheduler, the devices and the ranks."""

import os
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from scree import _native
from scree._arguments import whole_or_none
from scree._process import Choices, in_pythons_words, process


@dataclass(frozen=True)
class Build:
    """What this install can use."""

    mpi: bool
    devices: tuple[str, ...]
    """Of cpu, opencl and cuda."""
    starpu: str
    instruction_set: str


def build() -> Build:
    """Whether this install has MPI and GPUs, and its StarPU and instruction set."""
    devices = tuple(_native.built_in_devices.split(","))
    return Build(_native.has_mpi, devices, _native.starpu_version, _native.instruction_set)


class Session:
    """The workers that all calls use within a `with` block, on any thread. Calls need none.

    >>> with scree.Session(workers=2, scheduler="dmda"):
    ...     zero = scree.sandpile.identity(100)

    workers: on the CPU; else STARPU_NCPU, else one a core.
    scheduler: any of StarPU's; else STARPU_SCHED, else lws, or dmda with a GPU.
    devices: such as "cpu" or "cpu,cuda"; else the CPUs and every GPU.
    trace: a Paje file of all tasks, which is written as the block ends.
    mpi: whether the ranks that mpirun started share each call. With False, each does jobs of its own.
    progress: whether a long call shows a bar.
    """

    def __init__(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        devices: str | None = None,
        trace: str | os.PathLike[str] | None = None,
        mpi: bool = True,
        progress: bool = True,
    ) -> None:
        for name, value in {"scheduler": scheduler, "devices": devices}.items():
            if not isinstance(value, str | None):
                raise ValueError(f"{name} must be a string, not {value!r}.")
        if not isinstance(trace, str | os.PathLike | None):
            raise ValueError(f"trace must be a path, not {trace!r}.")
        if not isinstance(mpi, bool):
            raise ValueError(f"mpi must be True or False, not {mpi!r}.")
        workers = whole_or_none("workers", workers, least=1)
        self._choices = Choices(workers, scheduler, devices, trace is not None, progress)
        # The program may change its folder before the block ends.
        self._trace = None if trace is None else Path(trace).absolute()
        self._mpi = mpi
        self._open: _native.Session | None = None

    def __enter__(self) -> Self:
        process.check_usable()
        with process.lock, in_pythons_words():
            if process.choices is not None:
                raise ValueError("There is already a scree.Session in this process.")
            ranks = process.world() if self._mpi else _native.Ranks()
            if self._trace is not None:
                ranks.check_can_write(self._trace)
            process.stop()
            self._open = process.start(self._choices, ranks)
            process.choices = self._choices
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        session, self._open = self._open, None
        if session is None or process.refusal is not None:
            return
        process.choices = None
        with process.lock:
            try:
                # Ranks write together, and the others may not have failed.
                if self._trace is not None and (error is None or process.ranks.count == 1):
                    session.write_trace(self._trace)
            finally:
                process.stop()

    def _session(self) -> _native.Session:
        if self._open is None:
            raise ValueError("The session is not open; use it in a `with` block.")
        return self._open

    @property
    def workers(self) -> int:
        """On this rank's CPU."""
        return self._session().workers

    @property
    def scheduler(self) -> str:
        """StarPU's name for it."""
        return self._session().scheduler

    @property
    def devices(self) -> str:
        """The kinds in use, such as "cpu,cuda"."""
        return self._session().devices

    def __repr__(self) -> str:
        if self._open is None:
            return "<Session, not open>"
        return f"<Session: {self.workers} workers, {self.scheduler}, {self.devices}>"


def rank() -> int:
    """This process's number among those that share each call, from 0. Print and save where it is 0."""
    return process.sharing_ranks().rank


def ranks() -> int:
    """How many processes share each call: 1, unless mpirun started several."""
    return process.sharing_ranks().count
