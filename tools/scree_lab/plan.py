"""Turns a sweep's lists into the commands to run."""

import hashlib
import itertools
import os
import platform
import shlex
import shutil
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from scree_lab.errors import InputError
from scree_lab.machines import COUNTS, machine_of
from scree_lab.simulate import launcher_of, program_name

Value = TypeVar("Value")

SIZE_FLAGS = {"percolation": "--width", "avalanches": "--cells"}
SEQUENTIAL_VARIANTS = {"seq", "lazy"}
# Passed on to the app, these would hide from the sweep what a run was, or where its row went.
OWN_FLAGS = {
    "--tiles": ["-ts", "-tw", "-th", "--tile-size", "--tile-width", "--tile-height"],
    "--depths": ["--depth"],
    "--workers": ["--workers"],
    "--schedulers": ["--sched"],
    "--variants": ["-v", "--variant"],
    "--kernels": ["-wt", "--with-tile"],
    "--label": ["-lb", "--label"],
    "--output": ["-of", "--output-file"],
}


@dataclass(frozen=True)
class Job:
    environment: tuple[tuple[str, str], ...]
    launcher: tuple[str, ...]
    app: str
    flags: tuple[str, ...]
    ranks: int
    left_to_app: str  # tile, depth, tile+depth or none
    machine: str = ""  # all about it, if it is simulated

    @property
    def words(self) -> list[str]:
        return [*self.launcher, self.app, *self.flags]

    @property
    def digest(self) -> str:
        """Names the job in the CSV, wherever the app is and however it is launched."""
        identity = (platform.node(), self.environment, Path(self.app).name, self.flags, self.ranks)
        return hashlib.sha256((ascii(identity) + self.machine).encode()).hexdigest()[:10]

    def __str__(self) -> str:
        return shlex.join([*(f"{name}={value}" for name, value in self.environment), *self.words])


def or_default(values: Sequence[Value], applies: bool = True) -> Sequence[Value | None]:
    if not applies or not values:
        return [None]
    return [None if value == "default" else value for value in values]


def find_launcher() -> list[str]:
    try:
        words = shlex.split(os.environ.get("MPIRUN", "")) or ["mpirun"]
    except ValueError as error:
        raise InputError(f"Can't read MPIRUN: {error}.") from None
    if not shutil.which(words[0]):
        raise InputError(f"There is no launcher '{words[0]}' for --ranks; MPIRUN names another.")
    return words


def launcher_for(options: Namespace, ranks: int | None) -> tuple[str, ...]:
    if options.machine:
        return launcher_of(options, ranks)
    return (*find_launcher(), "-np", str(ranks)) if ranks and ranks > 1 else ()


def check_request(options: Namespace) -> None:
    if options.machine:
        program_name(options.app)
        if not all(map(uses_starpu, options.variants)):
            raise InputError("Only the variant starpu can be simulated.")
    elif any(getattr(options, key) is not None for key in COUNTS):
        raise InputError("--nodes, --cores and --gpus need --machine.")
    elif not shutil.which(options.app):
        raise InputError(f"There is no program '{options.app}'; give a built one, such as apps/ssandpile.")
    if bool(options.tile_widths) != bool(options.tile_heights):
        raise InputError("--tile-widths and --tile-heights go together.")
    passed = {word.partition("=")[0] for word in options.app_flags}
    for own, flags in OWN_FLAGS.items():
        if clash := passed.intersection(flags):
            raise InputError(f"Use the sweep's {own} in place of the app's {min(clash)}.")
    variants = options.variants or ["starpu"]
    if options.omp_schedules and not any(variant.startswith("omp") for variant in variants):
        raise InputError("--omp-schedules needs an OpenMP variant in --variants.")
    if (options.schedulers or options.ranks) and not any(map(uses_starpu, variants)):
        raise InputError("--schedulers and --ranks need starpu in --variants.")


def uses_starpu(variant: str) -> bool:
    return not variant.startswith("omp") and variant not in SEQUENTIAL_VARIANTS


def jobs_of_variant(options: Namespace, variant: str | None) -> list[Job]:
    """Over the lists that mean something to this variant, so that `seq` runs once for all the workers."""
    starpu = variant is None or uses_starpu(variant)
    openmp = variant is not None and variant.startswith("omp")
    tiles = options.tiles + [f"{w}x{h}" for w in options.tile_widths for h in options.tile_heights]
    jobs = []
    for size, kernel, depth, tile, ranks, workers, scheduler, schedule in itertools.product(
        or_default(options.sizes),
        options.kernels or [None],  # "default" is a kernel's name
        or_default(options.depths),
        or_default(tiles),
        or_default(options.ranks, starpu),
        or_default(options.workers, starpu or openmp),
        or_default(options.schedulers, starpu),
        or_default(options.omp_schedules, openmp),
    ):
        width, _, height = (tile or "").partition("x")
        flags = {
            SIZE_FLAGS.get(Path(options.app).name, "-s"): size,
            "-v": variant,
            "-wt": kernel,
            "--depth": depth,
            "-tw": width,
            "-th": height or width,
            "--workers": starpu and workers,
            "--sched": scheduler,
            "-lb": options.label,
        }
        environment = {"OMP_NUM_THREADS": openmp and workers, "OMP_SCHEDULE": schedule}
        words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
        unset = [name for name, value in [("tile", tile), ("depth", depth)] if not value]
        jobs.append(
            Job(
                environment=tuple((name, str(value)) for name, value in environment.items() if value),
                launcher=launcher_for(options, ranks),
                app=options.app,
                flags=(*words, *options.app_flags),
                ranks=ranks or 1,
                left_to_app="+".join(unset) or "none",
                machine=repr((machine_of(options), ranks)) if options.machine else "",
            )
        )
    return jobs


def plan_jobs(options: Namespace) -> list[Job]:
    check_request(options)
    jobs = (job for variant in or_default(options.variants) for job in jobs_of_variant(options, variant))
    return list(dict.fromkeys(jobs))
