"""The command line: its subcommands, their flags, and the exit status."""

import argparse
import errno
import importlib
import os
import re
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from scree_lab.errors import FAILED_WRITES, InputError

EXAMPLES = """examples:
  scree-lab sweep apps/ssandpile -o times.csv --sizes 512 --variants seq omp starpu --workers 1 2 4
  scree-lab speedup times.csv -o speedup.png --baseline variant=seq
  scree-lab sweep apps/asandpile -o tiles.csv --sizes 2048 --tiles default --tile-widths 128 512 \\
      --tile-heights 32 128 -- -a spirals --no-head-start
  scree-lab heatmap tiles.csv -o tiles.png
  scree-lab gantt traces/dmda.paje traces/eager.paje -o gantt.png
  scree-lab analyse traces/two-ranks.paje -o why.png
  scree-lab simulate --machine workstation --json -- wave2d -s 16384 -i 2048 --sched dmda
"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def shaped_like(pattern: str, wanted: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")
        return text

    return check


def count(text: str) -> int:
    return int(shaped_like(r"[1-9]\d{0,5}", "a whole number from 1 to 999999")(text))


def seconds(text: str) -> float:
    value = float(shaped_like(r"\d*\.?\d+", "a number of seconds")(text))
    if not 0 < value <= 1e6:
        raise argparse.ArgumentTypeError("it must be above 0 and at most a million seconds")
    return value


def add_machine_flags(parser: Parser, required: bool) -> None:
    parser.add_argument(
        "--machine",
        required=required,
        metavar="NAME",
        help="to simulate: server, workstation, gpu-node, cluster, or a TOML file",
    )
    whole = shaped_like(r"\d{1,6}", "a whole number")
    for flag, meaning in [("--nodes", "nodes"), ("--cores", "cores a node"), ("--gpus", "GPUs a node")]:
        parser.add_argument(
            flag, type=lambda text: int(whole(text)), metavar="N", help=f"in place of the machine's {meaning}"
        )


def add_simulate_flags(parser: Parser) -> None:
    parser.usage = "scree-lab simulate --machine NAME [flags] -- APP [flags for the app]"
    parser.epilog = (
        "APP is an app's name, a .cpp file that uses Scree, or 'sweep' with its own arguments. The first use "
        "builds StarPU and Scree for SimGrid, which takes some minutes."
    )
    add_machine_flags(parser, required=True)
    parser.add_argument("--json", action="store_true", help="print the app's JSON; its seconds are simulated")
    parser.add_argument("--measure-again", action="store_true", help="forget the kernels' measured times")
    parser.set_defaults(command="simulate.simulate")


def add_sweep_flags(parser: Parser) -> None:
    number = r"[1-9]\d*(?:[\^e]\d+)?"
    side = shaped_like(r"[1-9]\d*", "a whole number from 1")
    size = shaped_like(f"{number}(x{number})?", "N or WxH")
    tile = shaped_like(r"default|[1-9]\d*(x[1-9]\d*)?", "N, WxH or default")
    depth = shaped_like(r"default|[1-9]\d*", "a number of steps or default")
    name = shaped_like(r"\w[\w.:,-]*", "a name")
    parser.usage = "scree-lab sweep APP -o FILE.csv [flags] [-- flags for the app]"
    parser.epilog = (
        "Each list takes values with spaces between; a list that is left out is the app's default. Runs that "
        "are in the file already are skipped, so the same command continues a sweep."
    )
    parser.add_argument("app", metavar="APP", help="the program, such as apps/ssandpile")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.csv", help="to append to")
    lists: list[tuple[str, Callable[[str], object], str, str]] = [
        ("--sizes", size, "N", "-s; percolation's --width; avalanches' --cells"),
        ("--workers", count, "N", "CPU workers a rank, or OMP_NUM_THREADS for an OpenMP variant"),
        ("--ranks", count, "N", "MPI ranks; MPIRUN holds the launcher and its flags (default: mpirun)"),
        ("--schedulers", name, "NAME", "StarPU's schedulers"),
        ("--omp-schedules", name, "NAME", "OMP_SCHEDULE, such as static or dynamic,2"),
        ("--variants", name, "NAME", "-v, such as starpu, seq or omp"),
        ("--kernels", name, "NAME", "-wt, such as bits or avx"),
        ("--depths", depth, "K", "steps a task, or default"),
        ("--tiles", tile, "WxH", "N, WxH or default"),
        ("--tile-widths", side, "W", "adds a tile for each of these with each height"),
        ("--tile-heights", side, "H", "goes with --tile-widths"),
    ]
    for flag, kind, metavar, meaning in lists:
        parser.add_argument(
            flag, type=kind, nargs="+", action="extend", default=[], metavar=metavar, help=meaning
        )
    parser.add_argument("--repeats", type=count, default=3, metavar="N", help="runs a setting (default: 3)")
    parser.add_argument("--time-limit", type=seconds, metavar="SECONDS", help="a longer run fails")
    parser.add_argument("--label", default="", help="for the label column")
    parser.add_argument("--dry-run", action="store_true", help="print the commands that are left to run")
    add_machine_flags(parser, required=False)
    parser.set_defaults(command="sweep.sweep")


def make_parser() -> Parser:
    parser = Parser(
        prog="scree-lab",
        description="Runs experiments with Scree's apps, and draws their timings, results and traces.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    condition = shaped_like(r"\w+=.*", "KEY=VALUE")

    def subcommand(name: str, summary: str) -> Parser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    def plot(name: str, module: str, summary: str, files: str, many: bool = False) -> Parser:
        sub = subcommand(name, summary)
        sub.add_argument("input", type=Path, nargs="+" if many else None, metavar=files)
        sub.add_argument(
            "-o", "--output", type=Path, metavar="PICTURE", help=".png or .svg; without it, only the figures"
        )
        sub.set_defaults(command=f"{module}.{name}")
        return sub

    def add_conditions(sub: Parser, flag: str, meaning: str) -> None:
        sub.add_argument(flag, type=condition, action="append", default=[], metavar="KEY=VALUE", help=meaning)

    def timing_plot(name: str, module: str, summary: str) -> Parser:
        sub = plot(name, module, summary, "TIMES.csv", many=True)
        add_conditions(sub, "--where", "only such runs, as in size=512 or tile=default; may be repeated")
        return sub

    add_sweep_flags(subcommand("sweep", "Time an app over every mix of some settings"))
    add_simulate_flags(subcommand("simulate", "Run an app on a simulated machine"))
    speedup = timing_plot("speedup", "timing_plots", "Speed-up against workers")
    add_conditions(speedup, "--baseline", "compare with such runs (default: the fastest on fewest workers)")
    timing_plot("heatmap", "heatmap", "Time over tile width and height, with the default tile")
    timing_plot("schedulers", "timing_plots", "Time by scheduler")
    timing_plot("cycles", "timing_plots", "The wave's cycles a point against size")
    plot("spectrum", "result_plots", "The peaks from wave2d --spectrum", "SPECTRUM.csv")
    plot("decay", "result_plots", "Density and survival from percolation --output", "DECAY.csv")
    avalanches = plot(
        "avalanches",
        "avalanche_plots",
        "The histograms from avalanches; of several sizes, their collapse, D and tau",
        "HISTOGRAMS.csv",
        many=True,
    )
    avalanches.add_argument("--sizes", type=count, nargs="+", metavar="L", help="in place of the files' own")
    avalanches.add_argument("--json", action="store_true", help="of several sizes: print one JSON object")
    gantt = plot("gantt", "gantt", "One or two traces, with maps of their tiles", "TRACE.paje", many=True)
    gantt.add_argument("--round", type=int, help="map this round (default: who computed each tile most)")
    gantt.add_argument("--kernel", metavar="NAME", help="map only this kernel's tasks")
    gantt.add_argument("--colour", choices=["worker", "kernel"], default="worker", help="of the tasks")
    analyse = plot("analyse", "analyse", "A trace's bounds, idle time, traffic and models", "TRACE.paje")
    analyse.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def check_files(options: argparse.Namespace) -> None:
    inputs = getattr(options, "input", [])
    for path in inputs if isinstance(inputs, list) else [inputs]:
        if options.output and options.output.exists() and options.output.samefile(path):
            raise InputError(f"-o and the input name the same file, '{path}'; give each its own.")


def drop_standard_output() -> None:
    """Or Python would try to write the rest again at its exit, and end with status 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def run(words: list[str]) -> int:
    app_flags: list[str] = []
    if words[:1] in (["sweep"], ["simulate"]) and "--" in words:
        words, app_flags = words[: words.index("--")], words[words.index("--") + 1 :]
    if words[:1] == ["simulate"] and app_flags[:1] == ["sweep"]:
        return run(["sweep", *words[1:], *app_flags[1:]])
    options = make_parser().parse_args(words, argparse.Namespace(app_flags=app_flags))
    check_files(options)
    # Imported late, since matplotlib takes a second that --help and sweep don't need.
    module, function = options.command.split(".")
    status: int | None = getattr(importlib.import_module(f"scree_lab.{module}"), function)(options)
    return status or 0


def main(words: list[str] | None = None) -> int:
    # As an exception, so that a sweep ends the run that is under way.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "standard output is closed")
        try:
            return run(sys.argv[1:] if words is None else words)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        drop_standard_output()
        return 128 + signal.SIGPIPE
    except InputError as error:
        print(f"scree-lab: {error}", file=sys.stderr)
    except OSError as error:
        subject = f"Can't use '{error.filename}'" if error.filename else "Can't go on"
        print(f"scree-lab: {subject}: {error.strerror or error}.", file=sys.stderr)
        if error.errno in FAILED_WRITES:
            if not error.filename:
                drop_standard_output()
            return 1
    return 2
