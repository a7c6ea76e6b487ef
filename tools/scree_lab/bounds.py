"""How short a traced run could have been: by its dependencies, and by its workers' time."""

import math
from collections import defaultdict
from typing import NamedTuple

from scree_lab.paje import Task, Tile, Trace


class Chain(NamedTuple):
    """Tasks that had to run one after another: their length, and the last one's place in the trace."""

    length: float = 0
    last: int = -1


def touch(a: Tile, b: Tile) -> bool:
    return (
        a.left <= b.left + b.width
        and b.left <= a.left + a.width
        and a.top <= b.top + b.height
        and b.top <= a.top + a.height
    )


class StatedDependencies:
    """A task follows those whose data it read, and all of its rank's earlier phases."""

    def __init__(self, trace: Trace) -> None:
        self.ranks = trace.ranks
        self.senders = {
            (self.ranks[t.receiver], t.receipt): (self.ranks[t.sender], t.task) for t in trace.transfers
        }
        self.chains: dict[tuple[int, int], Chain] = {}
        self.longest: dict[int, Chain] = defaultdict(Chain)
        self.barriers: dict[tuple[int, int], Chain] = {}

    def before(self, task: Task) -> Chain:
        rank = self.ranks[task.lane]
        barrier = self.barriers.setdefault((rank, task.details.phase), self.longest[rank])
        sources = (self.senders.get((rank, other), (rank, other)) for other in task.details.after)
        return max([barrier, *(self.chains.get(source, barrier) for source in sources)])

    def add(self, task: Task, chain: Chain) -> None:
        rank = self.ranks[task.lane]
        self.chains[rank, task.details.id] = chain
        self.longest[rank] = max(self.longest[rank], chain)


class InferredDependencies:
    """For traces that state none: a task follows the last round's on its tile and the tiles round it."""

    def __init__(self) -> None:
        self.neighbours: dict[Tile, list[Tile]] = {}
        self.chains: dict[tuple[Tile, int], tuple[float, Chain]] = {}

    def before(self, task: Task) -> Chain:
        if task.round < 0:
            return Chain()
        if task.tile not in self.neighbours:
            near = [other for other in self.neighbours if touch(task.tile, other)]
            self.neighbours[task.tile] = [task.tile, *near]
            for other in near:
                self.neighbours[other].append(task.tile)
        earlier = (
            self.chains.get((tile, task.round - 1), (0, Chain())) for tile in self.neighbours[task.tile]
        )
        return max((chain for end, chain in earlier if end <= task.start), default=Chain())

    def add(self, task: Task, chain: Chain) -> None:
        self.chains[task.tile, task.round] = task.end, chain


def critical_path(trace: Trace) -> list[Task]:
    """The longest chain, with each task as long as it was."""
    tasks = sorted(trace.tasks, key=lambda task: (task.start, task.end))
    graph = StatedDependencies(trace) if trace.has_details else InferredDependencies()
    previous = []
    longest = Chain(-1)
    for place, task in enumerate(tasks):
        before = graph.before(task)
        previous.append(before.last)
        chain = Chain(before.length + task.end - task.start, place)
        graph.add(task, chain)
        longest = max(longest, chain)
    path = []
    place = longest.last
    while place >= 0:
        path.append(tasks[place])
        place = previous[place]
    return path[::-1]


def area_bound(trace: Trace) -> float:
    """With no dependencies and no copies, and tasks that can be cut up.

    Tasks of one kernel and size take their mean time on a core or an accelerator, and can go only where one
    of them ran. The accelerators take those that they speed up most, until both kinds end together.
    """
    on_device = {lane: trace.devices[lane] not in ("cpu", "openmp") for lane in trace.workers}
    devices = sum(on_device.values())
    cores = len(on_device) - devices
    if not cores or not devices:
        return sum(task.end - task.start for task in trace.tasks) / len(on_device)

    times: dict[tuple[object, ...], tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for task in trace.tasks:
        times[task.kernel, *task.tile[2:]][on_device[task.lane]].append(task.end - task.start)
    core_time = sum(sum(slow) for slow, fast in times.values() if not fast) / cores
    device_time = sum(sum(fast) for slow, fast in times.values() if not slow) / devices
    movable = [
        (sum(slow) / len(slow) * count / cores, sum(fast) / len(fast) * count / devices)
        for slow, fast in times.values()
        if slow and fast and (count := len(slow) + len(fast))
    ]
    core_time += sum(saved for saved, _ in movable)
    for saved, added in sorted(movable, key=lambda pair: -math.atan2(*pair)):
        share = min(1, max(0, core_time - device_time) / (saved + added or 1))
        core_time -= share * saved
        device_time += share * added
    return max(core_time, device_time)
