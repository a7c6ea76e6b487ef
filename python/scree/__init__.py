"""Sandpiles, waves, percolation and your own stencils, on cores, GPUs and nodes, from NumPy.

>>> import scree
>>> scree.sandpile.identity((3, 3)).tolist()
[[2, 1, 2], [1, 0, 1], [2, 1, 2]]

The models are `sandpile`, `avalanches`, `wave` and `percolation`. `rule` and `run` take a stencil of your
own, and a `Session` chooses the workers and the scheduler. Bad input raises ValueError.
"""

from scree import _native, avalanches, percolation, sandpile, wave
from scree._rules.faults import RuleError
from scree._rules.rule import Neighbourhood, Rule, rule
from scree._rules.run import Outcome, run
from scree._session import Build, Session, build, rank, ranks

__version__ = _native.version
__all__ = [
    "Build",
    "Neighbourhood",
    "Outcome",
    "Rule",
    "RuleError",
    "Session",
    "avalanches",
    "build",
    "percolation",
    "rank",
    "ranks",
    "rule",
    "run",
    "sandpile",
    "wave",
]
