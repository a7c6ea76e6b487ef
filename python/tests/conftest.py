import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import scree

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that every rule is compiled, and the user's cache is left alone."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def app():
    def run(name, *flags):
        if not (ROOT / "apps" / name).exists():
            pytest.skip("The apps are not built.")
        return subprocess.check_output([ROOT / "apps" / name, *map(str, flags)], text=True)

    return run


@pytest.fixture
def script(tmp_path):
    """Runs some text as a program, perhaps on several ranks."""

    def run(text, ranks=None, status=0, **variables):
        path = tmp_path / "program.py"
        path.write_text("import numpy as np\nimport scree\n" + textwrap.dedent(text))
        command = [sys.executable, path]
        if ranks is not None:
            if not scree.build().mpi or shutil.which("mpirun") is None:
                pytest.skip("This install has no MPI.")
            launch = f'. "$0"; exec timeout -k 5 100 "${{mpirun[@]}}" {ranks} "$@"'
            command = ["bash", "-c", launch, ROOT / "scripts/local-mpi", *command]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == status, done.stderr
        return done

    return run
