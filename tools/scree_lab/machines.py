"""The machines that can be simulated: four by name, and users' own from a TOML file."""

import dataclasses
import math
import tomllib
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from scree_lab.errors import InputError


@dataclass(frozen=True)
class Machine:
    """Sizes are in bytes and times in seconds. Each GPU and each node has a link of its own."""

    nodes: int = 1
    cores: int = 1  # of a node, for CPU workers
    gpus: int = 0
    gpu_speed: float = 32  # in cores
    gpu_memory: float = 16e9
    gpu_bandwidth: float = 10e9
    gpu_latency: float = 10e-6
    network_bandwidth: float = 10e9
    network_latency: float = 2e-6


NAMED = {
    "server": Machine(cores=32),
    "workstation": Machine(cores=16, gpus=1),
    "gpu-node": Machine(cores=32, gpus=4, gpu_speed=200),
    "cluster": Machine(nodes=64, cores=16),
}
# The most cores and GPUs are those that scripts/build-starpu makes room for.
RANGES: dict[str, tuple[float, float]] = {
    "nodes": (1, 256),
    "cores": (0, 256),
    "gpus": (0, 8),
    "gpu_speed": (1e-3, 1e5),
    "gpu_memory": (64e6, 1e15),
    "gpu_bandwidth": (1e6, 1e15),
    "gpu_latency": (0, 0.1),
    "network_bandwidth": (1e6, 1e15),
    "network_latency": (0, 0.1),
}
COUNTS = ("nodes", "cores", "gpus")


def checked(key: str, value: object, where: str) -> float:
    if key not in RANGES:
        raise InputError(f"{where}: there is no key '{key}'; choose from {', '.join(RANGES)}.")
    least, most = RANGES[key]
    number = value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan
    if not least <= number <= most or (key in COUNTS and number != int(number)):
        kind = "a whole number" if key in COUNTS else "a number"
        given = f"the text {value!r}" if isinstance(value, str) else value
        raise InputError(f"{where}: {key} must be {kind} from {least:g} to {most:g}, not {given}.")
    return int(number) if key in COUNTS else number


def read_machine(path: Path) -> dict[str, float]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"'{path}' is not UTF-8 text.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"'{path}' is not TOML, with lines such as 'cores = 16': {error}.") from None
    values = {key: checked(key, value, f"'{path}'") for key, value in table.items()}
    if "cores" not in values:
        raise InputError(f"'{path}' must say how many cores a node has, as in 'cores = 16'.")
    return values


def machine_of(options: Namespace) -> Machine:
    """From --machine, and the flags that override it."""
    if options.machine in NAMED:
        values = dataclasses.asdict(NAMED[options.machine])
    elif Path(options.machine).exists():
        values = read_machine(Path(options.machine))
    else:
        raise InputError(
            f"There is no machine '{options.machine}'; name a file, or one of {', '.join(NAMED)}."
        )
    for key in COUNTS:
        if (value := getattr(options, key)) is not None:
            values[key] = checked(key, value, f"--{key}")
    machine = Machine(**values)
    if machine.cores + machine.gpus == 0:
        raise InputError("The machine needs a core or a GPU.")
    return machine
