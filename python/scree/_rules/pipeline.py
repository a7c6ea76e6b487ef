"""Numba's compiler, changed in three ways for rules.

A rule may call plain functions. Python's numbers don't widen float32, as in NumPy. And a failure is a number,
which stands for a sentence with the user's line, so that it needs no interpreter.
"""

import contextvars
import operator
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir as llvm_ir
from numba.core import compiler, compiler_machinery, ir, lowering, registry, typed_passes, types, typing

from scree._rules.faults import Fault, RuleError
from scree._rules.neighbourhood import NeighbourhoodType
from scree._rules.rule import Rule, is_librarys

_ARITHMETIC = {min, max, operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt} | {
    getattr(operator, prefix + name)
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
    for prefix in ("", "i")
}
# Numba's own failures are 1. python/native/rules.cpp has the same.
_FIRST_FAULT = 2
_SINGLES = (types.float32, types.complex64)

OWN_CHANCE = "A rule takes its random numbers from at.random(), so that tiles can't change them."
CALLS_PYTHON = "A rule can't print, or call back into Python."


@dataclass
class Compilation:
    """Of one rule, with the functions that it calls."""

    keeps_singles: bool
    faults: list[Fault] = field(default_factory=list)
    has_users_overloads: bool = False
    dispatchers: dict[FunctionType, Any] = field(default_factory=dict)
    # Numba wraps what is raised within it in pages of its own.
    refusal: RuleError | None = None

    def dispatcher_of(self, function: FunctionType) -> Any:
        options = {"nopython": True, "boundscheck": True, "error_model": "numpy"}
        options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        if function not in self.dispatchers:
            self.dispatchers[function] = registry.CPUDispatcher(
                function, targetoptions=options, pipeline_class=_Compiler
            )
        return self.dispatchers[function]

    def refuse(self, place: ir.Loc, sentence: str) -> None:
        self.refusal = self.refusal or RuleError(str(Fault(sentence, place.filename, place.line)))


under_way: contextvars.ContextVar[Compilation] = contextvars.ContextVar("compilation")


def _single_of(kind: types.Type) -> types.Type:
    if isinstance(kind, types.Complex):
        return types.complex64
    return types.float32 if isinstance(kind, types.Number | types.Boolean) else kind


def _narrowed(kinds: Sequence[types.Type]) -> tuple[types.Type, ...]:
    if not under_way.get().keeps_singles or not any(kind in _SINGLES for kind in kinds):
        return tuple(kinds)
    return tuple(map(_single_of, kinds))


def _as_tuples(value: object) -> object:
    """A global is a constant, which Numba's lists can't be."""
    return tuple(map(_as_tuples, value)) if isinstance(value, list) or type(value) is tuple else value


class _Typing(typing.Context):
    def __init__(self, usual: typing.Context) -> None:
        self.__dict__ = usual.__dict__

    def resolve_value_type(self, value: object) -> types.Type:
        plain = value.function if isinstance(value, Rule) else getattr(value, "py_func", value)
        if isinstance(plain, FunctionType) and not is_librarys(plain.__module__):
            if self._lookup_global(plain) is None:
                return types.Dispatcher(under_way.get().dispatcher_of(plain))
            under_way.get().has_users_overloads = True
        return super().resolve_value_type(_as_tuples(value))

    def resolve_function_type(self, function: Any, args: Sequence[types.Type], keywords: Any) -> Any:
        key = getattr(function, "typing_key", function)
        # A whole exponent is multiplied out.
        is_whole_power = key in (operator.pow, operator.ipow) and isinstance(args[1], types.Integer)
        if callable(key) and key in _ARITHMETIC and not is_whole_power:
            args = _narrowed(args)
        return super().resolve_function_type(function, args, keywords)

    def unify_pairs(self, first: types.Type, second: types.Type) -> types.Type | None:
        return super().unify_pairs(*_narrowed((first, second)))


class _Lower(lowering.Lower):
    def lower_inst(self, statement: ir.Stmt) -> None:
        first_block, blocks_before = self.builder.block, len(self.function.blocks)
        if (sentence := self._objection_to(statement)) is not None:
            under_way.get().refuse(statement.loc, sentence)
        super().lower_inst(statement)
        if not isinstance(statement, ir.Return):
            for block in (first_block, *self.function.blocks[blocks_before:]):
                if isinstance(block.terminator, llvm_ir.Ret):
                    self._number_fault(block, statement)

    def _indexed(self, statement: ir.Stmt) -> NeighbourhoodType | None:
        value = statement.value if isinstance(statement, ir.Assign) else None
        if isinstance(value, ir.Expr) and value.op in ("getitem", "static_getitem"):
            kind = self.typeof(value.value.name)
            return kind if isinstance(kind, NeighbourhoodType) else None
        return None

    def _objection_to(self, statement: ir.Stmt) -> str | None:
        value = statement.value if isinstance(statement, ir.Assign) else None
        if isinstance(statement, ir.Print):
            return CALLS_PYTHON
        if not isinstance(value, ir.Expr):
            return None
        if value.op == "static_getitem" and (kind := self._indexed(statement)) is not None:
            is_past = max(map(abs, value.index)) > kind.radius
            return (
                f"The rule reads {list(value.index)}, past its radius of {kind.radius}; raise the radius."
                if is_past
                else None
            )
        if value.op != "call":
            return None
        callee = self.typeof(value.func.name)
        if isinstance(callee, types.RecursiveCall):
            return "A rule can't be recursive."
        generator = getattr(getattr(callee, "typing_key", None), "__self__", None)
        return OWN_CHANCE if isinstance(generator, random.Random | np.random.RandomState) else None

    def _sentence_for(self, statement: ir.Stmt) -> str:
        if (kind := self._indexed(statement)) is not None:
            return f"The rule read past its radius of {kind.radius}; raise the radius."
        if isinstance(statement, ir.StaticRaise | ir.DynamicRaise) and statement.exc_class is not None:
            words = [str(each) for each in statement.exc_args or () if not isinstance(each, ir.Var)]
            return f"The rule raised {statement.exc_class.__name__}{': ' if words else '.'}{' '.join(words)}"
        return "The rule failed here, as by an index that is out of range."

    def _number_fault(self, block: llvm_ir.Block, statement: ir.Stmt) -> None:
        faults = under_way.get().faults
        status = block.terminator.return_value
        own = status.type(_FIRST_FAULT + len(faults))
        faults.append(Fault(self._sentence_for(statement), statement.loc.filename, statement.loc.line))
        with self.builder.goto_block(block):
            # A function of the user's that this one calls has the better line.
            is_numbered = self.builder.icmp_signed(">=", status, status.type(_FIRST_FAULT))
            number = self.builder.select(is_numbered, status, own)
        block.terminator.replace_usage(status, number)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):
    _name = "scree_lowering"
    lowering_class = _Lower


class _Compiler(compiler.CompilerBase):
    def __init__(self, usual: typing.Context, *rest: Any) -> None:
        super().__init__(usual, *rest)
        self.state.typingctx = _Typing(usual)

    def define_pipelines(self) -> list[compiler_machinery.PassManager]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (_Lowering if each is typed_passes.NativeLowering else each, words)
            for each, words in manager.passes
        ]
        manager.finalize()
        return [manager]
