"""The one StarPU of this process: who holds it, and what becomes of it at a fork and at the exit."""

import atexit
import contextlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scree import _native

# The library's sentences name the apps' flags.
_KEYWORDS = {
    "--sink": "sinks=",
    "--mask": "mask=",
    "--lattice": "lattice=",
    "--periodic": "periodic=",
    "--at": "at=",
    "--cells L": "one length",
    "--no-mpi": "scree.Session(mpi=False)",
    "--devices": "a Session's devices",
    "--trace-file": "a Session's trace",
    "with -i": "with iterations=",
}


@contextlib.contextmanager
def in_pythons_words() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if type(error) is ValueError:
            error.args = (re.sub("|".join(_KEYWORDS), lambda flag: _KEYWORDS[flag[0]], str(error)),)
        raise


@dataclass(frozen=True)
class Choices:
    workers: int | None = None
    scheduler: str | None = None
    devices: str | None = None
    traces: bool = False
    progress: bool = True


@dataclass
class Process:
    # Held for each call, and while a session starts or stops.
    lock: threading.Lock = field(default_factory=threading.Lock)
    session: _native.Session | None = None
    ranks: _native.Ranks = field(default_factory=_native.Ranks)
    job: _native.Job | None = None
    # Of the `with` block that is open. Without one, the first call starts a session, which is kept.
    choices: Choices | None = None
    has_used_gpus: bool = False
    is_forked: bool = False
    # Why this process can't run anything.
    refusal: str | None = None

    def check_usable(self) -> None:
        if self.refusal is not None:
            raise RuntimeError(self.refusal)

    def world(self) -> _native.Ranks:
        """A forked child is no rank of its parent's job."""
        if self.is_forked:
            return _native.Ranks()
        try:
            with in_pythons_words():
                return _native.Ranks.world()
        except ValueError:
            if _native.has_mpi:
                raise
            raise ValueError(
                "This install of Scree has no MPI, so ranks can't share a job: install it from source, or "
                "use scree.Session(mpi=False) for separate jobs."
            ) from None

    def sharing_ranks(self) -> _native.Ranks:
        """Those that share the next call."""
        return self.world() if self.choices is None else self.ranks

    def start(self, choices: Choices, ranks: _native.Ranks) -> _native.Session:
        if self.is_forked and self.has_used_gpus:
            if choices.devices not in (None, "cpu"):
                raise RuntimeError("A GPU's driver does not survive a fork; use the start method 'spawn'.")
            choices = replace(choices, devices="cpu")
        self.session = _native.Session(
            ranks, choices.workers, choices.scheduler, choices.devices, choices.traces
        )
        self.ranks = ranks
        self.has_used_gpus |= self.session.devices != "cpu"
        return self.session

    def stop(self) -> None:
        session, self.session = self.session, None
        if session is not None:
            session.close()

    def before_fork(self) -> None:
        """A child would get the session but not its threads, so one that is merely kept is stopped."""
        if self.refusal is None and self.lock.acquire(blocking=False):
            try:
                if self.choices is None:
                    self.stop()
            finally:
                self.lock.release()

    def in_child(self) -> None:
        self.is_forked = True
        if self.session is not None or self.lock.locked():
            self.refusal = (
                "This process was forked during a call of Scree's or within a scree.Session, and has none "
                "of its workers; fork outside those, or use the start method 'spawn'."
            )

    def at_exit(self) -> None:
        if self.refusal is not None:
            return
        self.refusal = "Python is exiting, and Scree has stopped its workers."
        if (job := self.job) is not None:
            job.abandon()
            if self.ranks.count > 1:
                # The other ranks are waiting for this one, and mpirun ends them once it has gone.
                sys.stdout.flush()
                os._exit(1)
        with self.lock:
            self.stop()


process = Process()
os.register_at_fork(before=process.before_fork, after_in_child=process.in_child)
atexit.register(process.at_exit)
