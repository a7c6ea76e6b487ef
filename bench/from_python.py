"""Times the package: each model beside its app, and rules beside a loop that Numba compiles.

Run it in a built tree, with the package installed: python bench/from_python.py [WORKERS]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np

import scree

APPS = Path(__file__).resolve().parent.parent / "apps"
SIDE = 4096
Grid = np.ndarray[Any, Any]


def best_of_each(*timers: Callable[[], float], tries: int = 9) -> list[float]:
    """In turn, so that a slow spell of the machine falls on all."""
    return [min(times) for times in zip(*([timer() for timer in timers] for _ in range(tries)), strict=True)]


def timer_of(call: Callable[[], object]) -> Callable[[], float]:
    def seconds() -> float:
        began = time.perf_counter()
        call()
        return time.perf_counter() - began

    return seconds


def app_timer(command: str, workers: int) -> Callable[[], float]:
    app, *flags = command.split()
    words = [str(APPS / app), *flags, "--json", "--workers", str(workers)]

    def seconds() -> float:
        with tempfile.TemporaryDirectory() as folder:
            return float(json.loads(subprocess.check_output(words, cwd=folder))["seconds"])

    return seconds


def compare_models(workers: int) -> None:
    fours = np.full((2046, 2046), 4)
    block = np.zeros((1025, 1025))
    block[1:205, 1:512] = 1
    calls: dict[str, Callable[[], object]] = {
        "asandpile --identity --cells 16": lambda: scree.sandpile.identity(16),
        "asandpile -s 2048": lambda: scree.sandpile.stabilise(fours),
        "asandpile --identity --cells 1000x600": lambda: scree.sandpile.identity((600, 1000)),
        "asandpile --pile 1048576": lambda: scree.sandpile.pile(2**20),
        "avalanches --cells 64 --drops 1e6": lambda: scree.avalanches.run(64, drops=1e6, log=False),
        "avalanches --cells 64 --drops 1e6 --log drops.npy": lambda: scree.avalanches.run(64, drops=1e6),
        "wave2d -s 1024 -i 2000": lambda: scree.wave.run(block, steps=2000),
        "percolation -p 0.7055 --width 4096 --height 1000 --replicas 8": lambda: scree.percolation.run(
            0.7055, width=4096, height=1000, replicas=8
        ),
        "percolation -p 0.7055 --width 65536 --height 10000 --replicas 8": lambda: scree.percolation.run(
            0.7055, width=65536, height=10000, replicas=8
        ),
    }
    print("Milliseconds in Python, and in the app")
    for command, call in calls.items():
        own, app = best_of_each(timer_of(call), app_timer(command, workers))
        print(f"{1000 * own:9.1f}{1000 * app:9.1f}  {command}")


@scree.rule(radius=1)
def heat(at: scree.Neighbourhood) -> Any:
    return at[0, 0] + 0.1 * (at[-1, 0] + at[1, 0] + at[0, -1] + at[0, 1] - 4 * at[0, 0])


@scree.rule(radius=4)
def acoustic(now: scree.Neighbourhood, past: scree.Neighbourhood, speed: scree.Neighbourhood) -> Any:
    curvature = -5.694444 * now[0, 0]
    for k, weight in enumerate((1.6, -0.2, 0.0253968, -0.00178571), 1):
        curvature += weight * (now[-k, 0] + now[k, 0] + now[0, -k] + now[0, k])
    return 2 * now[0, 0] - past[0, 0] + speed[0, 0] * curvature, now[0, 0]


def plain_heat(old: Grid, new: Grid, steps: int) -> None:
    for _ in range(steps):
        for i in numba.prange(1, SIDE - 1):
            for j in range(1, SIDE - 1):
                around = old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
                new[i, j] = old[i, j] + 0.1 * (around - 4 * old[i, j])
        old, new = new, old


def compare_rules(workers: int) -> None:
    numba.set_num_threads(workers)
    loop = numba.njit(plain_heat, parallel=workers > 1, fastmath=True)
    field, spare = np.random.default_rng(0).uniform(1, 2, (2, SIDE, SIDE))
    waves = (field.astype(np.float32), spare.astype(np.float32))
    speed = np.full((SIDE, SIDE), 0.1, np.float32)
    steps = 200
    times = best_of_each(
        timer_of(lambda: scree.run(heat, field, steps=steps)),
        timer_of(lambda: loop(field, spare, steps)),
        timer_of(lambda: scree.run(acoustic, waves, read_only=speed, steps=steps)),
    )
    print(f"G updates a second on {SIDE}^2")
    for name, seconds in zip(("heat", "heat, Numba's loop", "acoustic"), times, strict=True):
        print(f"{SIDE * SIDE * steps / seconds / 1e9:9.2f}  {name}")


if __name__ == "__main__":
    with scree.Session(workers=int(sys.argv[1]) if sys.argv[1:] else None, progress=False) as session:
        compare_models(session.workers)
        compare_rules(session.workers)
