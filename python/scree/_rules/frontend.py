"""From a rule's function to LLVM's code for one cell: `scree_next`, and perhaps `scree_residual`."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, compiler_lock, errors, registry, types

from scree._rules.faults import Fault, at_last_line, explained
from scree._rules.neighbourhood import INDEX, NeighbourhoodType, call, read
from scree._rules.pipeline import CALLS_PYTHON, OWN_CHANCE, Compilation, under_way
from scree._rules.signature import ParameterType, Signature

_NUMBERS = {"bool": types.boolean, "int": types.int64, "float": types.float64, "complex": types.complex128}


@dataclass(frozen=True)
class CellCode:
    module: str
    faults: list[Fault]
    # False if it depends on what no fingerprint holds, such as the address of a large array.
    can_be_kept: bool


def _largest_change(old: Sequence[complex], new: Sequence[complex]) -> float:
    largest = 0.0
    for field in range(len(old)):
        largest = np.maximum(largest, abs(new[field] - old[field]))
    return largest


def _summed_change(old: Sequence[complex], new: Sequence[complex]) -> float:
    total = 0.0
    for field in range(len(old)):
        total += abs(new[field] - old[field])
    return total


class _Entry:
    """A function of `at` and of where its results go, which returns the number of a fault."""

    def __init__(self, module: ir.Module, name: str) -> None:
        self.context = registry.cpu_target.target_context
        function = ir.Function(module, ir.FunctionType(ir.IntType(32), [cgutils.voidptr_t] * 2), name)
        self.at, self.results = function.args
        self.builder = ir.IRBuilder(function.append_basic_block())

    def parameter(self, kind: ParameterType, words: Iterator[int]) -> tuple[types.Type, ir.Value]:
        if isinstance(kind, tuple):
            kinds, values = zip(*(self.parameter(each, words) for each in kind), strict=True)
            whole = types.Tuple(kinds)
            return whole, self.context.make_tuple(self.builder, whole, values)

        def word() -> ir.Value:
            return call(self.builder, "scree_parameter", INDEX, self.at, next(words))

        if kind in ("bool", "int"):
            return _NUMBERS[kind], self.context.cast(self.builder, word(), types.int64, _NUMBERS[kind])
        parts = [self.builder.bitcast(word(), ir.DoubleType()) for _ in range(1 + (kind == "complex"))]
        value = parts[0] if kind == "float" else cgutils.make_anonymous_struct(self.builder, parts)
        return _NUMBERS[kind], value

    def call(
        self, function: FunctionType, arguments: Sequence[tuple[types.Type, ir.Value]]
    ) -> tuple[Any, Any]:
        """The type and the value of its result."""
        compilation = under_way.get()
        dispatcher = compilation.dispatcher_of(function)
        kinds, values = zip(*arguments, strict=True)
        try:
            dispatcher.compile(kinds)
        except (errors.NumbaError, errors.UnsupportedBytecodeError, NotImplementedError) as error:
            raise compilation.refusal or explained(function, error) from None
        if compilation.refusal is not None:
            raise compilation.refusal
        compiled = dispatcher.overloads[kinds]
        self.context.add_linking_libs([compiled.library])
        callee = self.context.declare_function(self.builder.module, compiled.fndesc)
        result = compiled.signature.return_type
        self.status, value = self.context.call_conv.call_function(self.builder, callee, result, kinds, values)
        return result, value

    def store(self, value: ir.Value, kind: types.Type, offset: int) -> None:
        address = self.builder.gep(self.results, [INDEX(offset)])
        address = self.builder.bitcast(address, self.context.get_data_type(kind).as_pointer())
        self.context.pack_value(self.builder, kind, value, address)

    def end(self) -> None:
        self.builder.ret(self.status.code)


def _check_fits(function: FunctionType, returned: types.Type, stored: types.Type) -> None:
    ladder = [types.Boolean | types.Integer, types.Float, types.Complex]
    given, held = ([isinstance(kind, rung) for rung in ladder] for kind in (returned, stored))
    if not any(given):
        what = "None on some path" if isinstance(returned, types.Optional | types.NoneType) else returned
        raise at_last_line(function, f"{function.__name__} must return a number, not {what}.")
    if given.index(True) > held.index(True):
        sentence = f"{function.__name__} returns {returned} where {stored} is wanted; convert it first."
        raise at_last_line(function, sentence)


def _define_next(module: ir.Module, rule: Signature) -> None:
    entry = _Entry(module, "scree_next")
    written = [NeighbourhoodType(rule, False, field) for field in range(len(rule.written.dtypes))]
    read_only = [NeighbourhoodType(rule, True, field) for field in range(len(rule.read_only.dtypes))]
    words = count()
    arguments = [(kind, entry.at) for kind in written + read_only]
    result, value = entry.call(
        rule.function, arguments + [entry.parameter(kind, words) for kind in rule.parameters]
    )
    is_tuple = isinstance(result, types.BaseTuple)
    results = (
        list(zip(result, cgutils.unpack_tuple(entry.builder, value), strict=True))
        if is_tuple
        else [(result, value)]
    )
    if isinstance(result, types.Optional | types.NoneType):
        _check_fits(rule.function, result, written[0].stored)
    if len(results) != len(written):
        sentence = (
            f"The rule must return a value for each of its {len(written)} fields, but returns {len(results)}."
        )
        raise at_last_line(rule.function, sentence)
    for kind, (returned, number) in zip(written, results, strict=True):
        _check_fits(rule.function, returned, kind.stored)
        entry.store(
            entry.context.cast(entry.builder, number, returned, kind.stored),
            kind.stored,
            kind.members[0].offset,
        )
    entry.end()


def _define_residual(module: ir.Module, rule: Signature) -> None:
    """Its `at` has the old cell, and one row down the new one."""
    entry = _Entry(module, "scree_residual")
    kinds = [NeighbourhoodType(rule, False, field) for field in range(len(rule.written.dtypes))]
    wide = (
        types.complex128 if any(isinstance(kind.stored, types.Complex) for kind in kinds) else types.float64
    )
    is_users = isinstance(rule.residual, FunctionType)

    def cell(down: int) -> tuple[types.Type, ir.Value]:
        stored = [read(entry.context, entry.builder, kind, entry.at, (0, down, 0)) for kind in kinds]
        values = [
            entry.context.cast(entry.builder, each, kind.stored, wide)
            for each, kind in zip(stored, kinds, strict=True)
        ]
        if is_users and len(values) == 1:
            return wide, values[0]
        whole = types.UniTuple(wide, len(values))
        return whole, entry.context.make_tuple(entry.builder, whole, values)

    function: Any = (
        rule.residual if is_users else _summed_change if rule.residual == "sum" else _largest_change
    )
    if function.__code__.co_argcount != 2:
        raise at_last_line(function, "A residual takes two arguments: the old value and the new.")
    result, value = entry.call(function, [cell(0), cell(1)])
    _check_fits(function, result, types.float64)
    entry.store(entry.context.cast(entry.builder, value, result, types.float64), types.float64, 0)
    entry.end()


def compile_cell(rule: Signature) -> CellCode:
    members = rule.written.members + rule.read_only.members
    compilation = Compilation(keeps_singles=all(member.dtype != np.float64 for member in members))
    # Numba warns of its own affairs, such as a function that is compiled twice.
    with (
        compiler_lock.global_compiler_lock,
        warnings.catch_warnings(action="ignore", category=errors.NumbaWarning),
    ):
        under_way.set(compilation)
        context = registry.cpu_target.target_context
        context.refresh()
        library = context.codegen().create_library("rule")
        module = context.create_module("entries")
        with context.push_code_library(library):
            _define_next(module, rule)
            if rule.residual is not None:
                _define_residual(module, rule)
        library.add_ir_module(module)
        library.finalize()
        text = library.get_llvm_str()
    # What the pipeline missed, since a library does it.
    for symbol, sentence in (("_random_state(", OWN_CHANCE), ("@numba_gil_ensure(", CALLS_PYTHON)):
        if symbol in text:
            raise at_last_line(rule.function, sentence)
    return CellCode(
        text, compilation.faults, not (library.has_dynamic_globals or compilation.has_users_overloads)
    )
