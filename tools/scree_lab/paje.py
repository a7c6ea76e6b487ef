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


class Task(NamedTuple):
    lane: int
    kernel: str
    start: float
    end: float
    tile: Tile
    round: int


class Transfer(NamedTuple):
    sender: int
    receiver: int
    start: float
    end: float
    size: int


@dataclass
class Trace:
    """Times are in milliseconds. Tasks and transfers refer to lanes by their place."""

    path: Path
    lanes: list[str] = field(default_factory=list)
    workers: list[int] = field(default_factory=list)  # the other lanes are the ranks' networks
    tasks: list[Task] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    duration: float = 0


class Reader:
    def __init__(self, path: Path) -> None:
        self.trace = Trace(path)
        self.definitions: dict[str, tuple[str, list[str]]] = {}
        self.fields_being_defined: list[str] = []
        self.names: dict[str, str] = {}  # of types and values, by alias
        self.lanes: dict[str, int] = {}
        self.running: dict[int, tuple[str, float, Tile, int]] = {}
        self.sent: dict[str, tuple[int, float, int]] = {}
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
                self.sent[event["Key"]] = self.lanes[event["StartContainer"]], time, int(event["Bytes"])
            case "PajeEndLink":
                sender, start, size = self.sent.pop(event["Key"])
                self.trace.transfers.append(
                    Transfer(sender, self.lanes[event["EndContainer"]], start, time, size)
                )
            case "PajeDefineContainerType" | "PajeDefineEntityValue":
                self.names[event["Alias"]] = event["Name"]
            case "PajeCreateContainer":
                self.create_container(event)
            case "PajeDestroyContainer":
                self.open_containers -= 1

    def create_container(self, event: dict[str, str]) -> None:
        self.open_containers += 1
        kind = self.names[event["Type"]]
        if kind == "Worker":
            self.trace.workers.append(len(self.trace.lanes))
        if kind in ("Worker", "Network"):
            self.lanes[event["Alias"]] = len(self.trace.lanes)
            self.trace.lanes.append(event["Name"])

    def set_state(self, time: float, event: dict[str, str]) -> None:
        lane = self.lanes[event["Container"]]
        if running := self.running.pop(lane, None):
            kernel, start, tile, round_number = running
            self.trace.tasks.append(Task(lane, kernel, start, time, tile, round_number))
        if "Round" in event:
            sides = event["Left"], event["Top"], event["Width"], event["Height"]
            tile = self.tiles.get(sides) or self.tiles.setdefault(sides, Tile(*map(int, sides)))
            self.running[lane] = self.names[event["Value"]], time, tile, int(event["Round"])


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
