"""Has Autotools build the extension module, when pip makes a wheel."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

import pybind11
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each program that configure needs in order to name the rest, and its Debian package.
TOOLS = {
    os.environ.get("CXX", "g++").split()[0]: "g++",
    "make": "make",
    "autoreconf": "autoconf",
    "automake": "automake",
    "libtoolize": "libtool",
    "pkg-config": "pkg-config",
}
ROOT = Path(__file__).resolve().parent.parent
ADVICE = "On Debian 12, `./run build` in Scree's folder installs all that it needs."


def absent_packages() -> list[str]:
    """As far as dpkg can tell."""
    command = [str(ROOT / "scripts/install-packages"), "--list", "--for-scree", "libstarpu-dev"]
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def check_tools() -> None:
    missing = [package for program, package in TOOLS.items() if shutil.which(program) is None]
    if not (Path(sysconfig.get_path("include")) / "Python.h").exists():
        missing.append("python3-dev")
    if missing:
        packages = " ".join(dict.fromkeys([*missing, *absent_packages()]))
        raise SystemExit(f"Scree can't be built: install the packages {packages}. {ADVICE}")


def own_starpu() -> Path | None:
    """The one that ./run has built, here or in the folder that pip has cloned this from."""
    origin = ""
    if (ROOT / ".git").exists():
        origin = subprocess.run(
            ["git", "config", "remote.origin.url"], cwd=ROOT, capture_output=True, text=True
        ).stdout
    trees = [ROOT, ROOT / origin.strip().removeprefix("file://")]
    found = [
        tree / "local/lib/pkgconfig"
        for tree in trees
        if (tree / "local/lib/pkgconfig/starpu-1.4.pc").exists()
    ]
    return found[0] if found and os.environ.get("SCREE_STARPU") != "packaged" else None


def step(*command: str | Path, cwd: Path) -> None:
    done = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if done.returncode != 0:
        reasons = [line for line in done.stdout.splitlines() if line.startswith("configure: error: ")]
        if reasons:
            raise SystemExit(f"Scree can't be built. {reasons[0]}. {ADVICE}")
        absent = " ".join(absent_packages())
        raise SystemExit(done.stdout + (f"These packages are missing: {absent}. {ADVICE}" if absent else ""))


def configured_tree() -> Path:
    """The source tree itself if that is configured, since most of the library is then built already."""
    if (ROOT / "config.status").exists() and (ROOT / "Makefile").exists():
        return ROOT
    if not (ROOT / "configure").exists() or not (ROOT / "build-aux/ltmain.sh").exists():
        step("autoreconf", "-i", cwd=ROOT)
    flags = shlex.split(os.environ.get("CONFIGURE_FLAGS", ""))
    if (starpu := own_starpu()) is not None:
        flags.append(
            "PKG_CONFIG_PATH="
            + os.pathsep.join(filter(None, [str(starpu), os.environ.get("PKG_CONFIG_PATH")]))
        )
    tree = ROOT / "build-python/tree"
    tree.mkdir(parents=True, exist_ok=True)
    step("../../configure", "--without-sdl", *flags, cwd=tree)
    return tree


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        check_tools()
        tree = configured_tree()
        folder = f"build-python/native-{sysconfig.get_config_var('SOABI')}-{pybind11.__version__}"
        headers = [sysconfig.get_path("include"), sysconfig.get_path("platinclude"), pybind11.get_include()]
        flags = shlex.join(word for each in headers for word in ("-isystem", each))
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        step(
            "make",
            jobs,
            f"{folder}/native.so",
            f"PYTHON_BUILD={folder}",
            f"PYTHON_CPPFLAGS={flags}",
            cwd=tree,
        )

        built, name = tree / folder / "native.so", "scree/_native" + sysconfig.get_config_var("EXT_SUFFIX")
        if version == "editable":
            (ROOT / "python" / name).unlink(missing_ok=True)
            shutil.copy(built, ROOT / "python" / name)
        else:
            build_data["force_include"][str(built)] = name
        build_data |= {"pure_python": False, "infer_tag": True}
