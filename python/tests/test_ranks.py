import importlib.util

import pytest

ALL_MODELS = """
import hashlib

@scree.rule(radius=1)
def react(u, v, rate):
    return u[0, 0] - rate[1, 1] * u[0, 0] * v[0, 1], v[-1, 0] + 0.1 * u.random()

@scree.rule(radius=1)
def solid(at):
    return (at[1, 0, 0] + at[0, -1, 1]) / 2

def digest():
    random = np.random.default_rng(1)
    u, v, rate = random.random((3, 60, 90))
    box = random.random((9, 10, 11))
    pile = scree.sandpile.stabilise(random.integers(0, 9, (70, 50)), odometer=True, mask="disc")
    wave = scree.wave.run(u, steps=40, probes=[(50, 80), (2, 2)], plate=True)
    ran = scree.run(react, (u, v), read_only=rate, steps=9, edges="periodic", probes=[(59, 1)],
                    reduction="sum", every=4)
    scree.run(solid, box, steps=5, edges="mirror")
    arrays = [
        pile.heights, pile.odometer, scree.sandpile.inverse(pile, mask="disc"), scree.sandpile.pile(3000),
        scree.avalanches.run(12, drops=500).area, wave.heights, wave.probes, u, v, box, ran.probes,
        ran.residuals, scree.percolation.run(0.7, width=500, height=50, replicas=2).density,
    ]
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

def report(*words):
    with open("reports", "a") as file:
        file.write(" ".join(map(str, words)) + "\\n")
"""


def reports_in(folder):
    return sorted((folder / "reports").read_text().splitlines())


def test_ranks_share_each_call_and_all_get_what_one_process_does(script, tmp_path):
    alone = script(ALL_MODELS + "print(digest())").stdout.strip()
    program = """
report(scree.rank(), scree.ranks(), digest())
with scree.Session(trace="run.paje"):
    scree.run(solid, np.eye(90)[None].repeat(90, 0), steps=20)
"""
    script(ALL_MODELS + program, ranks=3)
    assert reports_in(tmp_path) == [f"{rank} 3 {alone}" for rank in range(3)]
    assert all(f"{rank}.0 cpu" in (tmp_path / "run.paje").read_text() for rank in range(3))


def test_mpi4py_may_start_and_end_mpi_and_ranks_may_work_apart(script, tmp_path):
    if importlib.util.find_spec("mpi4py") is None:
        pytest.skip("mpi4py is not installed.")
    program = """
from mpi4py import MPI
world = MPI.COMM_WORLD
shared = digest()
assert world.allgather(shared) == [shared] * 3
with scree.Session(mpi=False):
    scree.sandpile.identity(10 + world.rank)
    report(world.rank, scree.ranks(), digest() == shared)
scree.sandpile.identity(10)
MPI.Finalize()
"""
    script(ALL_MODELS + program, ranks=3)
    assert reports_in(tmp_path) == ["0 1 True", "1 1 True", "2 1 True"]


def test_ranks_that_differ_or_fail_get_a_sentence(script, tmp_path):
    program = """
@scree.rule
def fails_in_one_corner(at):
    return at[0, 2 * (at.row + at.column == 0)]

for call in (
    lambda: scree.sandpile.stabilise([[scree.rank()] * 9] * 9),
    lambda: scree.run(fails_in_one_corner, np.ones((50, 50)), steps=3),
):
    try:
        call()
    except ValueError as error:
        report("share one job" in str(error), "past its radius" in str(error))
if scree.rank() == 1:
    raise SystemExit(3)
scree.sandpile.identity(5)
"""
    assert "same calls" in script(ALL_MODELS + program, ranks=2, status=1).stderr
    assert reports_in(tmp_path) == ["False True"] * 2 + ["True False"] * 2
