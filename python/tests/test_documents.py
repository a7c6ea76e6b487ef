"""What the manual, the docstrings and the notebook show is what happens."""

import doctest
import re
import sys

import nbclient
import nbformat
import numpy as np
import pytest

import scree
from conftest import ROOT

PUBLIC = [scree, scree.sandpile, scree.avalanches, scree.wave, scree.percolation]


def test_every_public_name_has_a_docstring():
    assert not [name for module in PUBLIC for name in module.__all__ if not getattr(module, name).__doc__]


def test_the_docstrings_examples_hold():
    modules = [module for name, module in sys.modules.items() if name.partition(".")[0] == "scree"]
    results = [doctest.testmod(module, extraglobs={"scree": scree, "numpy": np}) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 10


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_programs_run(script, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    script("\n".join(blocks))


def test_the_notebook_draws_its_three_pictures(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
