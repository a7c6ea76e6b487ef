"""Runs an app under StarPU's SimGrid mode."""

import hashlib
import os
import platform
import re
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from scree_lab.errors import InputError
from scree_lab.machines import COUNTS, NAMED, Machine, machine_of
from scree_lab.processes import run_to_end
from scree_lab.simgrid import HOST_NAME, SETTINGS, write_machine

SOURCE = Path(os.environ.get("SCREE_SOURCE") or Path(__file__).resolve().parents[2])
# They would need a display, or measure something else than the task graph.
REFUSED_FLAGS = {"--view", "-m", "--monitoring", "--no-mpi"}


def program_name(app: str) -> str:
    """An app by its name or its path, or a user's source file."""
    if not (SOURCE / "scripts" / "build-simulator").exists():
        raise InputError("The simulator is built from Scree's source; name that folder in SCREE_SOURCE.")
    if app.endswith(".cpp"):
        if not Path(app).is_file():
            raise InputError(f"There is no file '{app}'.")
        return str(Path(app).resolve())
    apps = sorted(path.stem for path in (SOURCE / "apps").glob("*.cpp"))
    if Path(app).name.lower() not in apps:
        raise InputError(f"There is no app '{app}'; give a .cpp file, or one of {', '.join(apps)}.")
    return Path(app).name.lower()


def build(app: str) -> Path:
    with tempfile.TemporaryFile() as printed:
        status = run_to_end([SOURCE / "scripts" / "build-simulator", program_name(app)], stdout=printed)
        if status != 0:
            raise SystemExit(status)
        printed.seek(0)
        return Path(os.fsdecode(printed.read().strip()))


def measurements_file() -> Path:
    """One for each processor and each version of the kernels and of their timing."""
    digest = hashlib.sha256(platform.machine().encode())
    for line in re.findall(
        rb"^(?:model|cpu family|flags|Features|CPU part).*", Path("/proc/cpuinfo").read_bytes(), re.M
    ):
        digest.update(line)
    for path in [*sorted((SOURCE / "codelets").rglob("*.[ch]pp")), SOURCE / "lib/scree/engine/rehearsal.cpp"]:
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache.absolute() / "scree" / f"measurements-{digest.hexdigest()[:12]}"


def launcher_of(options: Namespace, nodes: int | None) -> tuple[str, ...]:
    """The command that runs an app on a sweep's machine."""
    counts = {key: getattr(options, key) for key in COUNTS} | ({"nodes": nodes} if nodes else {})
    flags = [word for key, value in counts.items() if value is not None for word in (f"--{key}", str(value))]
    return (str(SOURCE / "tools" / "scree-lab"), "simulate", "--machine", options.machine, *flags, "--")


def run_on(machine: Machine, name: str, program: Path, arguments: list[str], folder: Path) -> int:
    write_machine(machine, folder)
    (folder / "measurements").symlink_to(measurements_file())
    (folder / "arguments").write_bytes(
        b"".join(os.fsencode(word) + b"\0" for word in [program.name, *arguments])
    )
    (folder / "program").symlink_to(program)
    environment = {
        "STARPU_SILENT": "1",
        # Scree charges what a handle was measured to cost.
        "STARPU_SIMGRID_FETCHING_INPUT_COST": "0",
        "STARPU_MINIMUM_CLEAN_BUFFERS": "0",
        "STARPU_TARGET_CLEAN_BUFFERS": "0",
    }
    environment |= os.environ
    environment |= {
        "SCREE_SIMULATION": str(folder),
        "SCREE_MACHINE": name,
        "STARPU_HOSTNAME": HOST_NAME,
        "STARPU_PERF_MODEL_DIR": str(folder / "models"),
        "TMPDIR": os.environ.get("TMPDIR", "/tmp"),
    }
    command = [
        *("smpirun", "-quiet", "-np", str(machine.nodes)),
        *("-platform", folder / "platform.xml", "-hostfile", folder / "hosts"),
        *(f"--cfg={key}:{value}" for key, value in (SETTINGS | {"smpi/tmpdir": str(folder)}).items()),
        *("--log=root.thresh:error", folder / "program"),
    ]
    run_to_end(command, env=environment)
    if not (folder / "status").exists():
        print("scree-lab: The simulation ended before the program did.", file=sys.stderr)
        return 1
    return int((folder / "status").read_text())


def simulate(options: Namespace) -> int:
    machine = machine_of(options)
    if not options.app_flags:
        raise InputError("Give the app and its flags after --, as in: -- wave2d -s 16384 -i 512.")
    app, *arguments = options.app_flags
    if refused := REFUSED_FLAGS.intersection(arguments):
        raise InputError(f"{min(refused)} can't be simulated.")
    program = build(app)
    if options.measure_again:
        measurements_file().unlink(missing_ok=True)
    if options.json and "--json" not in arguments and not app.endswith(".cpp"):
        arguments.append("--json")
    name = options.machine if options.machine in NAMED else Path(options.machine).stem
    if "--json" not in arguments:
        print(
            f"Simulated times, on {name}: {machine.nodes} x ({machine.cores} cores, {machine.gpus} GPUs)",
            file=sys.stderr,
        )
    # Not in TMPDIR, since smpirun splits paths at spaces and StarPU cuts long ones.
    with tempfile.TemporaryDirectory(prefix="scree-", dir="/tmp") as folder:
        return run_on(machine, name, program, arguments, Path(folder))
