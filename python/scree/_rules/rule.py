"""The decorator, and what a rule is given."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, Protocol, overload

from scree._arguments import whole

LARGEST_RADIUS = 64


class Neighbourhood(Protocol):
    """A field round one cell, as it was after the step before."""

    def __getitem__(self, offsets: tuple[int, int] | tuple[int, int, int]) -> Any:
        """The cell so many rows down and columns right; in three dimensions, layers deeper comes first."""

    @property
    def layer(self) -> int:
        """The cell's, in the whole field."""

    @property
    def row(self) -> int:
        """The cell's, in the whole field."""

    @property
    def column(self) -> int:
        """The cell's, in the whole field."""

    @property
    def step(self) -> int:
        """The steps taken before this one."""

    def random(self, number: int = 0, /) -> float:
        """Uniform in [0, 1): a function of the seed, the step, the place and the number."""


def is_librarys(module: str | None) -> bool:
    """Such a module's functions are not the user's, and change only with its version."""
    return (module or "").partition(".")[0] in (
        "numpy",
        "numba",
        "math",
        "cmath",
        "random",
        "operator",
        "builtins",
    )


def plain_function(name: str, function: object) -> FunctionType:
    """Also of one that Numba has wrapped."""
    plain = getattr(function, "py_func", function)
    if not isinstance(plain, FunctionType):
        raise ValueError(f"{name} must be a function made by def or lambda, not {function!r}.")
    return plain


class Rule:
    """A function that gives a cell's next value. `rule` makes one, and `run` runs it."""

    def __init__(self, function: Callable[..., Any], radius: int) -> None:
        self.function = plain_function("A rule", function)
        self.radius = whole("radius", radius, bits=LARGEST_RADIUS.bit_length() - 1)
        self.arguments = inspect.signature(self.function, follow_wrapped=False).parameters
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in self.arguments.values()):
            raise ValueError("A rule must name each of its arguments, with no * or **.")
        functools.update_wrapper(self, self.function, updated=())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """The plain function, for trying it out on anything that can be indexed."""
        return self.function(*arguments, **keywords)

    def __reduce__(self) -> str:
        """By its name, as a function is."""
        return self.function.__qualname__

    def __repr__(self) -> str:
        return f"<Rule {self.function.__name__}({', '.join(self.arguments)}), radius {self.radius}>"


@overload
def rule(function: Callable[..., Any], /, *, radius: int = 1) -> Rule: ...
@overload
def rule(*, radius: int = 1) -> Callable[[Callable[..., Any]], Rule]: ...
def rule(
    function: Callable[..., Any] | None = None, /, *, radius: int = 1
) -> Rule | Callable[[Callable[..., Any]], Rule]:
    """Makes a function into a rule for `run`, which compiles it.

    The function gets a `Neighbourhood` for each field, then for each read-only field, then its parameters.
    It returns the cell's next value, or a tuple with one for each field. It may use `if`, loops, `math`, and
    other functions and constants of yours. `radius` is how far it reads, from 0 to 64.

    >>> @scree.rule(radius=1)
    ... def heat(at, rate=0.2):
    ...     return at[0, 0] + rate * (at[-1, 0] + at[1, 0] + at[0, -1] + at[0, 1] - 4 * at[0, 0])
    """
    return functools.partial(Rule, radius=radius) if function is None else Rule(function, radius)
