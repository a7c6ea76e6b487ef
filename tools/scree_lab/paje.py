"""Reads the Paje files that the apps write."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scree_lab.errors import InputError

WORD = re.compile(r'"([^"]*)"|(\S+)')


class Tile(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Details(NamedTuple):
    """docs/traces.md explains them. Traces of 0.2.0, and OpenMP's tasks, have none."""

    id: int = 0
    after: tuple[int, ...] = ()
    phase: int = 0
    ready: float = 0
    taken: float = 0
    predicted: float = 0


class Task(NamedTuple):
    lane: int
    kernel: str
    start: float
    end: float
    tile: Tile
    round: int
    details: Details = Details()


class Transfer(NamedTuple):
    sender: int
    receiver: int
    start: float
    end: float
    size: int
    task: int = 0  # the id of the task that wrote it
    receipt: int = 0  # the id by which tasks name it


@dataclass
class Trace:
    """Times are in milliseconds. Tasks and transfers refer to lanes by their place."""

    path: Path
    lanes: list[str] = field(default_factory=list)
    workers: list[int] = field(default_factory=list)  # the other lanes are the ranks' networks and memories
    tasks: list[Task] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    duration: float = 0
    copies: list[Transfer] = field(default_factory=list)  # between a rank's memories
    ranks: list[int] = field(default_factory=list)  # of each lane
    devices: list[str] = field(default_factory=list)  # of each lane that is a worker's
    has_details: bool = False


def details_in(event: dict[str, str]) -> Details:
    if "Id" not in event:
        return Details()
    after = () if event["After"] == "-" else tuple(map(int, event["After"].split("+")))
    ready, taken, predicted = (float(event[name]) for name in ("Ready", "Taken", "Predicted"))
    if not math.isfinite(ready + taken + predicted):
        raise ValueError
    return Details(int(event["Id"]), after, int(event["Phase"]), ready, taken, predicted)


class Reader:
    def __init__(self, path: Path) -> None:
        self.trace = Trace(path)
        self.definitions: dict[str, tuple[str, list[str]]] = {}
        self.fields_being_defined: list[str] = []
        self.names: dict[str, str] = {}  # of types and values, by alias
        self.lanes: dict[str, int] = {}
        self.workers: set[int] = set()
        self.running: dict[int, Task] = {}
        self.sent: dict[str, Transfer] = {}
        self.rank = 0  # of the containers that are being created
        self.device = ""
        self.tiles: dict[tuple[str, ...], Tile] = {}
        self.open_containers = 0

    def take_line(self, line: str) -> None:
        if line.startswith("%"):
            self.define(line[1:].split())
        elif not line.startswith("#") and line.strip():
            words = [quoted or bare for quoted, bare in WORD.findall(line)] if '"' in line else line.split()
            kind, fields = self.definitions[words[0]]
            self.take_event(kind, dict(zip(fields, words[1:], strict=True)))

    def define(self, words: list[str]) -> None:
        if words[0] == "EventDef":
            self.fields_being_defined = []
            self.definitions[words[2]] = words[1], self.fields_being_defined
        elif words[0] != "EndEventDef":
            self.fields_being_defined.append(words[0])

    def take_event(self, kind: str, event: dict[str, str]) -> None:
        time = float(event.get("Time", self.trace.duration))
        if not self.trace.duration <= time < math.inf:
            raise ValueError
        self.trace.duration = time
        match kind:
            case "PajeSetState":
                self.set_state(time, event)
            case "PajeStartLink":
                size, task, receipt = (int(event.get(name, 0)) for name in ("Bytes", "Task", "Receipt"))
                self.sent[event["Key"]] = Transfer(
                    self.lanes[event["StartContainer"]], 0, time, time, size, task, receipt
                )
            case "PajeEndLink":
                moved = self.sent.pop(event["Key"])._replace(
                    receiver=self.lanes[event["EndContainer"]], end=time
                )
                (self.trace.copies if event["Value"] == "copy" else self.trace.transfers).append(moved)
            case "PajeDefineContainerType" | "PajeDefineEntityValue":
                self.names[event["Alias"]] = event["Name"]
            case "PajeCreateContainer":
                self.create_container(event)
            case "PajeDestroyContainer":
                self.open_containers -= 1

    def create_container(self, event: dict[str, str]) -> None:
        self.open_containers += 1
        kind = self.names[event["Type"]]
        if kind in ("Rank", "Device"):
            word = event["Name"].split()[-1]
            self.rank, self.device = (int(word), "") if kind == "Rank" else (self.rank, word)
        if kind == "Worker":
            self.trace.workers.append(len(self.trace.lanes))
            self.workers.add(len(self.trace.lanes))
        if kind in ("Worker", "Network", "Memory"):
            self.lanes[event["Alias"]] = len(self.trace.lanes)
            self.trace.lanes.append(event["Name"])
            self.trace.ranks.append(self.rank)
            self.trace.devices.append(self.device)

    def set_state(self, time: float, event: dict[str, str]) -> None:
        lane = self.lanes[event["Container"]]
        if running := self.running.pop(lane, None):
            self.trace.tasks.append(running._replace(end=time))
        if "Round" in event:
            if lane not in self.workers:
                raise ValueError
            sides = event["Left"], event["Top"], event["Width"], event["Height"]
            tile = self.tiles.get(sides) or self.tiles.setdefault(sides, Tile(*map(int, sides)))
            details = details_in(event)
            self.trace.has_details |= details.id > 0
            self.running[lane] = Task(
                lane, self.names[event["Value"]], time, time, tile, int(event["Round"]), details
            )


def read_trace(path: Path) -> Trace:
    reader = Reader(path)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                reader.take_line(line)
            except (LookupError, ValueError):
                raise InputError(
                    f"'{path}', line {number}: this is not from a trace that an app's --trace wrote."
                ) from None
    if reader.open_containers:
        raise InputError(f"'{path}' is cut short.")
    if not reader.trace.tasks or not reader.trace.duration:
        raise InputError(f"'{path}' has no tasks; check --trace-rounds against the rounds of the run.")
    return reader.trace
