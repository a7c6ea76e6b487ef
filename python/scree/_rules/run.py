"""Runs a rule on the engine."""

import inspect
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scree import _native
from scree._arguments import (
    Array,
    Count,
    Place,
    choice,
    places_in,
    real,
    seed_of,
    shape_of,
    whole,
    whole_or_none,
)
from scree._calls import Work, perform
from scree._pictures import png_of_fields
from scree._rules.faults import RuleError
from scree._rules.fields import Amounts, Edges, Group, groups_of
from scree._rules.rule import Rule, plain_function
from scree._rules.signature import ParameterType, Signature, pack_parameter

if TYPE_CHECKING:
    from scree._rules.machine_code import LoadedCode


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """What a run did. A notebook shows its fields."""

    fields: tuple[Array, ...]
    """The arrays that it advanced."""
    steps: int
    """Those that changed a cell. All count if the rule uses the step or chance, or with sources, probes or a
    reduction."""
    at_rest: bool
    """A step changed nothing, so no later one would."""
    converged: bool
    """It met its tolerance."""
    probes: Array
    """Indexed by the step and the probe, and with several fields by the field."""
    residuals: NDArray[np.float64]
    residual_steps: NDArray[np.int64]
    """After which each of those was taken."""

    def __repr__(self) -> str:
        state = ", converged" if self.converged else ", at rest" if self.at_rest else ""
        return f"<Outcome: {self.steps} steps on {self.fields[0].shape}{state}>"

    def _repr_png_(self) -> bytes:
        return png_of_fields(self.fields)


def _parameters_of(
    rule: Rule, fields: int, given: Mapping[str, object]
) -> tuple[tuple[ParameterType, ...], bytes]:
    arguments = list(rule.arguments.values())
    if len(arguments) < fields:
        raise ValueError(f"{rule!r} must take an argument for each of its {fields} fields.")
    wanted = {argument.name: argument.default for argument in arguments[fields:]}
    if clashes := wanted.keys() & _OPTIONS:
        raise ValueError(
            f"The rule's parameter {min(clashes)} has the name of an option of run's; rename it."
        )
    if unknown := given.keys() - wanted.keys():
        raise ValueError(f"{min(unknown)} is no option of run's, and no parameter of {rule!r}.")
    values = wanted | dict(given)
    for name, value in values.items():
        if value is inspect.Parameter.empty:
            raise ValueError(f"{rule!r} needs one more field, or a value for its parameter {name}.")
    packed = [pack_parameter(name, value) for name, value in values.items()]
    return tuple(kind for kind, _ in packed), b"".join(data for _, data in packed)


def _code_for(rule: Signature) -> "LoadedCode":
    """On another thread, since Ctrl-C within Numba's import or its compiler would leave that broken."""
    future: Future[LoadedCode] = Future()

    def find() -> None:
        try:
            # LLVM takes a while to import, and the models don't need it.
            from scree._rules.cache import code_for

            future.set_result(code_for(rule))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=find, name="scree compiler", daemon=False).start()
    return future.result()


def _advance(
    work: Work, code: "LoadedCode", written: Group, read: Group, request: _native.Request
) -> "_native._Ran":
    """An exception gets a note if the fields have changed."""
    ended = []

    def advance(job: _native.Job) -> None:
        ended.append(_native.run_rule(job, code.native, written.native, read.native, request))
        written.copy_back()

    def noted(error: BaseException) -> BaseException:
        if ended:
            error.add_note(f"The fields are as they were after {ended[0][0]} steps.")
        elif written.native.may_have_changed:
            error.add_note("The field is between steps: some of its tiles have gone further than others.")
        return error

    try:
        perform(work, advance)
    except ValueError as error:
        if str(error).endswith(tuple(code.faults)):
            raise noted(RuleError(str(error))) from None
        raise
    except BaseException as error:
        noted(error)
        raise
    if ended[0][2]:
        raise noted(KeyboardInterrupt("Another rank was interrupted."))
    return ended[0]


def _samples_of(written: Group, samples: Array, probes: int) -> Array:
    cells = (
        samples.view(written.cell.record).reshape(len(samples), probes)
        if probes
        else np.zeros((0, 0), written.cell.record)
    )
    fields = [cells[name] for name in written.cell.record.names or ()]
    return fields[0] if len(fields) == 1 else np.stack(fields, axis=-1)


def run(
    rule: Rule,
    fields: ArrayLike | Sequence[ArrayLike],
    /,
    *,
    steps: Count | None = None,
    edges: Edges = 0,
    seed: int = 0,
    first_step: Count = 0,
    read_only: ArrayLike | Sequence[ArrayLike] = (),
    sources: Mapping[tuple[int, ...], Amounts] | None = None,
    probes: Sequence[Place] = (),
    tolerance: float | None = None,
    reduction: str | None = None,
    residual: Callable[[Any, Any], float] | None = None,
    every: Count = 100,
    tile: int | Sequence[int] | None = None,
    depth: int | None = None,
    **parameters: object,
) -> Outcome:
    """Advances an array of two or three dimensions, or a tuple of them, in place.

    steps: stop after so many, or sooner at rest. By default it goes on until rest or the tolerance.
    edges: what lies beyond: "mirror", "periodic", a number, or one for each field. A dict gives one of those
        for left, right, top, bottom, front and back; a side that it leaves out is 0.
    seed: of `at.random()`.
    first_step: what `at.step` starts from. To go on with a run, give its steps so far, or its random numbers
        repeat.
    read_only: arrays that the rule only reads. Beyond a side that is not periodic they are mirrored.
    sources: for each index, what is added to that cell after each step: a number, a series by the step, or a
        function of the step. One number goes to the first field.
    probes: indices of cells to record after each step.
    tolerance: stop once the reduction is no greater.
    reduction: "maximum", the default, or "sum", of the residual over all cells, `every` so many steps.
    residual: a function of a cell's old and new value, or of two tuples for several fields; by default the
        size of the change.
    tile, depth: a task's shape and its steps, which change only the time.
    parameters: the rule's own, by name: numbers, or short sequences of them.

    >>> @scree.rule(radius=1)
    ... def shift(at):
    ...     return at[0, -1]
    >>> row = numpy.array([[1, 2, 3]])
    >>> scree.run(shift, row, steps=1, edges="periodic").steps, row.tolist()
    (1, [[3, 1, 2]])
    """
    if not isinstance(rule, Rule):
        raise ValueError(f"{rule!r} is no rule; put @scree.rule(radius=...) before its definition.")
    if not isinstance(sources, Mapping | None):
        raise ValueError("sources must be a dict, from a cell's index to its amounts.")
    written, read = groups_of(fields, read_only)
    shape = written.arrays[0].shape
    request = _native.Request()
    request.steps = whole_or_none("steps", steps)
    request.first_step = whole("first_step", first_step)
    request.seed = seed_of(seed)
    request.sides, request.outside = sides = written.sides_of(edges)
    kinds, request.parameters = packed = _parameters_of(rule, len(written.arrays + read.arrays), parameters)
    request.probes = places_in("probes", probes, shape)
    request.depth = whole_or_none("depth", depth, least=1)
    if tile is not None:
        if len(sizes := shape_of("tile", tile, len(shape))) != len(shape):
            raise ValueError(f"A tile must have {len(shape)} sides, as the field has.")
        request.tile = (*reversed(sizes), 1)[:3]
    if sources:
        request.sources = places_in("sources", sources, shape)
        request.amounts = written.amounts_of(list(sources.values()), request.first_step, request.steps)
    limit = None if tolerance is None else real("tolerance", tolerance)
    if tolerance is not None or residual is not None or reduction is not None:
        reduction = choice("reduction", reduction or "maximum", ("maximum", "sum"))
        request.reduce(reduction == "sum", limit, whole("every", every, least=1))
    measure = reduction if residual is None else plain_function("residual", residual)
    code = _code_for(
        Signature(rule.function, rule.radius, len(shape), written.cell, read.cell, kinds, measure)
    )

    # The library compares the rest.
    problem = (written.usable, read.usable, sides, packed, request.amounts)
    work = Work(rule.function.__name__, problem, "step", request.steps, is_in_place=True)
    taken, at_rest, _, samples, residuals = _advance(work, code, written, read, request)
    return Outcome(
        fields=tuple(written.arrays),
        steps=taken,
        at_rest=at_rest,
        converged=limit is not None and bool(residuals) and residuals[-1][1] <= limit,
        probes=_samples_of(written, samples, len(request.probes)),
        residuals=np.array([value for _, value in residuals], np.float64),
        residual_steps=np.array([step for step, _ in residuals], np.int64),
    )


_OPTIONS = set(run.__kwdefaults__ or ())
