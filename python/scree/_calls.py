"""Runs a call of the library's on a thread of its own. The caller's is then free for Ctrl-C and a bar."""

import contextlib
import hashlib
import pickle
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Generic, TypeVar

import numpy as np

from scree import _native
from scree._process import Choices, in_pythons_words, process

Result = TypeVar("Result")

_SECONDS_TO_UPDATE = 0.1
_UPDATES_TO_BAR = 10
_SECONDS_TO_STOP = 0.8


@dataclass(frozen=True)
class Work:
    title: str
    # All that decides the result, which ranks must agree on.
    problem: object
    unit: str = "sweep"
    total: int | None = None
    # Then no call may end while its thread still writes.
    is_in_place: bool = False


def _digest_of(problem: object) -> str:
    digest = hashlib.sha256()

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> object:
            if not isinstance(value, np.ndarray):
                return None
            digest.update(np.ascontiguousarray(value).data)
            return value.shape, value.dtype.str

    pickler = Pickler(SimpleNamespace(write=digest.update))
    # Or else it would tell equal objects from identical ones.
    pickler.fast = True
    pickler.dump(problem)
    return digest.hexdigest()[:12]


class _Call(Generic[Result]):
    result: Result

    def __init__(self, work: Work, action: Callable[[_native.Job], Result]) -> None:
        self.work = work
        self.action = action
        self.job = _native.Job()
        self.ranks = process.sharing_ranks()
        self.has_begun = False
        self.is_withdrawn = False
        self.has_ended = threading.Event()
        self.error: BaseException | None = None
        self.notices: list[str] = []

    def run(self) -> None:
        try:
            with process.lock, in_pythons_words():
                self.has_begun = True
                if not self.is_withdrawn:
                    self._run_in_session()
        except BaseException as error:
            self.error = error
        finally:
            self.has_ended.set()

    def _run_in_session(self) -> None:
        process.check_usable()
        session = process.session or process.start(Choices(), self.ranks)
        try:
            process.job = self.job
            if process.ranks.count > 1:
                problem = f"{self.work.title}, with arguments that hash to {_digest_of(self.work.problem)}"
                process.ranks.check_same_problem(problem)
            self.job.begin(session)
            self.result = self.action(self.job)
            self.notices = session.notices
        finally:
            process.job = None
            # Between calls, MPI is the program's, which may also finalise it.
            if process.choices is None and process.ranks.count > 1:
                process.stop()

    def wait(self) -> None:
        # In short waits, since not every way of interrupting Python wakes one.
        if any(self.has_ended.wait(_SECONDS_TO_UPDATE) for _ in range(_UPDATES_TO_BAR)):
            return
        with self._bar() as update:
            while not self.has_ended.wait(_SECONDS_TO_UPDATE):
                update()

    @contextlib.contextmanager
    def _bar(self) -> Iterator[Callable[[], None]]:
        if self.ranks.rank > 0 or not (process.choices or Choices()).progress:
            yield lambda: None
            return
        # In a notebook with no widgets it warns, and then draws a bar of text.
        with warnings.catch_warnings(action="ignore"):
            from tqdm.auto import tqdm

        work = self.work
        with tqdm(
            desc=work.title,
            total=work.total,
            unit=work.unit,
            initial=self.job.done,
            leave=False,
            miniters=0,
            smoothing=0,
        ) as bar:

            def update() -> None:
                bar.set_postfix_str(self.job.phase, refresh=False)
                bar.update(self.job.done - bar.n)

            yield update

    def stop(self) -> None:
        """Work that can't be stopped at once ends by itself, and the next call waits for that."""
        self.is_withdrawn = True
        self.job.stop_at_whole_step()
        if not self.has_begun:
            return
        with contextlib.suppress(KeyboardInterrupt):
            self.has_ended.wait(_SECONDS_TO_STOP)
        self.job.abandon()
        while self.work.is_in_place and not self.has_ended.is_set():
            with contextlib.suppress(KeyboardInterrupt):
                self.has_ended.wait()


def perform(work: Work, action: Callable[[_native.Job], Result]) -> Result:
    process.check_usable()
    call = _Call(work, action)
    try:
        threading.Thread(target=call.run, name="scree", daemon=True).start()
        call.wait()
    except BaseException:
        call.stop()
        raise
    # An error that its own traceback's frames refer to would keep the arrays until cycles are collected.
    error, call.error = call.error, None
    if error is not None:
        try:
            raise error
        finally:
            del error
    for notice in call.notices:
        warnings.warn(notice, RuntimeWarning, stacklevel=1)
    return call.result
