import os
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT


@pytest.fixture
def failure_of_pip(tmp_path):
    """In a copy of the source that has never been configured."""
    if not (ROOT / ".git").exists():
        pytest.skip("Only git can tell the source from what is built.")
    subprocess.run(["git", "checkout-index", "--all", f"--prefix={tmp_path}/source/"], cwd=ROOT, check=True)

    def run(**variables):
        command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "./source"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode != 0
        return next(line for line in (done.stdout + done.stderr).splitlines() if "can't be built" in line)

    return run


def test_a_failure_names_every_missing_library(failure_of_pip, tmp_path):
    words = failure_of_pip(PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="").replace(".", " ").split()
    assert {"libstarpu-dev", "libhwloc-dev", "libgmp-dev"} <= set(words)


def test_a_failure_names_every_missing_tool(failure_of_pip, tmp_path):
    (tmp_path / "make").symlink_to(shutil.which("make"))
    assert "packages g++ autoconf automake libtool pkg-config." in failure_of_pip(PATH=str(tmp_path))
