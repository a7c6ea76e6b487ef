"""A machine in the files that SimGrid and StarPU read."""

import itertools
from pathlib import Path

from scree_lab.machines import Machine

HOST_NAME = "simulated"
# Links carry their whole bandwidth at their own latency, with none of TCP's corrections.
SETTINGS = {
    "smpi/privatization": "yes",
    "smpi/simulate-computation": "no",
    "smpi/bw-factor": "0:1",
    "smpi/lat-factor": "0:1",
    "network/TCP-gamma": "0",
    "network/weight-S": "0",
    "network/crosstraffic": "0",
    "contexts/stack-size": "1024",
}


def node_zone(machine: Machine, node: int) -> str:
    """StarPU finds a node's workers and memories by these names."""
    zone = f"StarPU-MPI{node}"
    gpus = [f"{zone}-CUDA{gpu}" for gpu in range(machine.gpus)]
    lines = [f'<zone id="{zone}" routing="Full">', f'<host id="{zone}-RAM" speed="1Gf"/>']
    lines += [f'<host id="{zone}-CPU{core}" speed="1Gf"/>' for core in range(max(machine.cores, 1))]
    lines += [
        f'<host id="{gpu}" speed="1Gf"><prop id="memsize" value="{machine.gpu_memory:.0f}"/>'
        '<prop id="memcpy_peer" value="1"/></host>'
        for gpu in gpus
    ]
    lines += [
        f'<link id="{gpu} {way}" bandwidth="{machine.gpu_bandwidth}Bps" latency="{machine.gpu_latency}s"/>'
        for gpu in gpus
        for way in ("out", "in")
    ]
    for source, target in itertools.permutations([f"{zone}-RAM", *gpus], 2):
        links = [f"{end} {way}" for end, way in [(source, "out"), (target, "in")] if end in gpus]
        crossed = "".join(f'<link_ctn id="{link}"/>' for link in links)
        lines.append(f'<route src="{source}" dst="{target}" symmetrical="NO">{crossed}</route>')
    return "\n".join([*lines, "</zone>"])


def platform(machine: Machine) -> str:
    """A node's main thread lies on the network, with its StarPU-MPI thread."""
    return "\n".join(
        [
            '<?xml version="1.0"?>',
            '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
            '<platform version="4.1"><zone id="machine" routing="None">',
            f'<cluster id="network" prefix="StarPU-MPI" suffix="-MAIN" radical="0-{machine.nodes - 1}" '
            f'speed="1Gf" bw="{machine.network_bandwidth}Bps" lat="{machine.network_latency}s"/>',
            *(node_zone(machine, node) for node in range(machine.nodes)),
            "</zone></platform>\n",
        ]
    )


def write_machine(machine: Machine, folder: Path) -> None:
    (folder / "platform.xml").write_text(platform(machine))
    (folder / "hosts").write_text("".join(f"StarPU-MPI{node}-MAIN\n" for node in range(machine.nodes)))
    (folder / "node").write_text(f"{machine.cores} {machine.gpus} {machine.gpu_speed}\n")

    # What the schedulers expect of a copy: a row for each memory, the host's first, in MB/s and microseconds.
    bus = folder / "models" / "bus"
    bus.mkdir(parents=True)
    memories = range(1 + machine.gpus)
    links = [
        [(source != target) * ((source > 0) + (target > 0)) for target in memories] for source in memories
    ]
    tables = {
        "bandwidth": [[min(count, 1) * machine.gpu_bandwidth / 1e6 for count in row] for row in links],
        "latency": [[count * machine.gpu_latency * 1e6 for count in row] for row in links],
        "config": [],
    }
    for name, rows in tables.items():
        # StarPU drops the last figure of a short row, and the last row.
        lines = ["\t".join(map(str, [*row, "nan"])) + "\n" for row in [*rows, []]]
        (bus / f"{HOST_NAME}.{name}").write_text("".join(lines))
