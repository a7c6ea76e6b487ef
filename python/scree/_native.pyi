from collections.abc import Sequence
from os import PathLike
from typing import Any, ClassVar, TypeAlias, overload

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Pairs: TypeAlias = Sequence[tuple[int, ...]]
# Heights, odometer, whether it is stable, iterations, layers.
_Solved: TypeAlias = tuple[_Array, _Array | None, bool, int, int]
# Steps, whether it is at rest, whether it was stopped, the probes' bytes, the reduction's steps and values.
_Ran: TypeAlias = tuple[int, bool, bool, _Array, list[tuple[int, float]]]

version: str
starpu_version: str
instruction_set: str
has_mpi: bool
built_in_devices: str

class Interrupted(KeyboardInterrupt): ...

class Ranks:
    rank: int
    count: int
    @staticmethod
    def world() -> Ranks: ...
    def check_same_problem(self, problem: str, /) -> None: ...
    def check_can_write(self, path: PathLike[str], /) -> None: ...

class Session:
    workers: int
    scheduler: str
    devices: str
    notices: list[str]
    def __init__(
        self, ranks: Ranks, workers: int | None, scheduler: str | None, devices: str | None, traces: bool, /
    ) -> None: ...
    def write_trace(self, path: PathLike[str], /) -> None: ...
    def close(self) -> None: ...

class Job:
    phase: str
    done: int
    def begin(self, session: Session, /) -> None: ...
    def stop_at_whole_step(self) -> None: ...
    def abandon(self) -> None: ...

class Connectivity:
    def __init__(self, lattice: str, periodic: Sequence[bool], layers: int, /) -> None: ...

class Domain:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, mask: _Array, /) -> None: ...
    @staticmethod
    def disc(width: int, rows: int, /) -> Domain: ...
    def joined(self, connectivity: Connectivity, /) -> Domain: ...
    def with_sinks(self, width: int, rows: int, sinks: _Pairs, /) -> Domain: ...

def stabilise(
    job: Job,
    start: _Array,
    domain: Domain,
    odometer: bool,
    head_start: bool,
    synchronous: bool,
    iterations: int | None,
    /,
) -> _Solved: ...
def identity(job: Job, width: int, rows: int, domain: Domain, /) -> _Solved: ...
def pile(job: Job, grains: int, background: int, domain: Domain, odometer: bool, /) -> _Solved: ...
def add(job: Job, first: _Array, second: _Array, domain: Domain, /) -> _Solved: ...
def recurrent(job: Job, start: _Array, domain: Domain, inverts: bool, /) -> _Solved: ...
def is_recurrent(job: Job, heights: _Array, domain: Domain, /) -> bool: ...
def order(job: Job, heights: _Array, domain: Domain, /) -> str: ...
def group_order(job: Job, width: int, rows: int, domain: Domain, /) -> str: ...
def sandpile_picture(heights: _Array, domain: Domain, longest_side: int, /) -> _Array: ...
def run_avalanches(
    job: Job,
    width: int,
    rows: int,
    joined: Connectivity,
    sinks: _Pairs,
    model: str,
    drops: int,
    chains: int | None,
    seed: int,
    at: tuple[int, int] | None,
    logs: bool,
    /,
) -> dict[str, Any]: ...

class Edges:
    __members__: ClassVar[dict[str, Edges]]

class Medium:
    def __init__(
        self, c: float, damping: float, viscosity: float, is_plate: bool, poisson: float, /
    ) -> None: ...

def run_wave(
    job: Job,
    now: _Array,
    before: _Array,
    mask: _Array | None,
    is_round: bool,
    edges: Edges,
    strikes: _Pairs,
    strike_width: float,
    medium: Medium,
    steps: int,
    probes: _Pairs,
    /,
) -> tuple[_Array, _Array]: ...

class PercolationModel:
    def __init__(self, kind: str, p: float, p2: float | None, seed: int, /) -> None: ...

def run_percolation(
    job: Job,
    model: PercolationModel,
    width: int,
    lines: int | None,
    replicas: int,
    is_single: bool,
    rows: Sequence[int],
    counts_every_row: bool,
    /,
) -> tuple[_Array, _Array]: ...
def logarithmic_rows(last: int, /) -> list[int]: ...

class Side:
    __members__: ClassVar[dict[str, Side]]

class Code:
    def __init__(
        self, name: str, radius: int, uses: set[str], functions: dict[str, int], faults: list[str], /
    ) -> None: ...

class Fields:
    may_have_changed: bool
    def __init__(self, arrays: Sequence[_Array], offsets: Sequence[int], cell_bytes: int, /) -> None: ...

class Request:
    steps: int | None
    first_step: int
    seed: int
    tile: Sequence[int] | None
    depth: int | None
    sides: Sequence[Side]
    outside: bytes
    parameters: bytes
    sources: _Pairs
    amounts: _Array | None
    probes: _Pairs
    def reduce(self, sums: bool, tolerance: float | None, every: int, /) -> None: ...

def run_rule(job: Job, code: Code, written: Fields, read: Fields, request: Request, /) -> _Ran: ...
