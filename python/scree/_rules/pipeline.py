"""Numba's compiler, changed in three ways for rules.

A rule may call plain functions. Python's numbers don't widen float32, as in NumPy. And a failure is a number, which
stands for a sentence with the user's line, so that it needs no interpreter.
"""

import contextvars
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import compiler, compiler_machinery, ir, lowering, registry, typed_passes, types, typing

from scree._rules.faults import RuleError, at_line
from scree._rules.neighbourhood import NeighbourhoodType

_ARITHMETIC = {min, max, operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt} | {
    getattr(operator, prefix + name)
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
    for prefix in ("", "i")
}
_SINGLES = (types.float32, types.complex64)

# By the start of a symbol that the code would need.
_REFUSED = {
    "numba_get_np_random_state": "A rule takes its random numbers from at.random(), so that tiles can't change them.",
    "numba_get_py_random_state": "A rule takes its random numbers from at.random(), so that tiles can't change them.",
    "numba_gil_ensure": "A rule can't print, or call back into Python.",
    ".numba.unresolved": "A rule can't be recursive.",
}


@dataclass
class Compilation:
    """Of one rule, with the functions that it calls."""

    keeps_singles: bool
    # Numba's own failures are 1.
    faults: list[str] = field(default_factory=lambda: ["", "The rule failed."])
    dispatchers: dict[FunctionType, Any] = field(default_factory=dict)
    # Numba wraps what is raised within it in pages of its own.
    refusal: RuleError | None = None

    def dispatcher_of(self, function: FunctionType) -> Any:
        options = {"nopython": True, "boundscheck": True, "error_model": "numpy"}
        options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        if function not in self.dispatchers:
            self.dispatchers[function] = registry.CPUDispatcher(function, targetoptions=options, pipeline_class=_Compiler)
        return self.dispatchers[function]

    def refuse(self, place: ir.Loc, sentence: str) -> None:
        self.refusal = self.refusal or RuleError(at_line(place.filename, place.line, sentence))


under_way: contextvars.ContextVar[Compilation] = contextvars.ContextVar("compilation")


def _narrowed(kinds: Sequence[types.Type]) -> tuple[types.Type, ...]:
    if not under_way.get().keeps_singles or not any(kind in _SINGLES for kind in kinds):
        return tuple(kinds)
    return tuple(
        types.complex64
        if isinstance(kind, types.Complex)
        else types.float32
        if isinstance(kind, types.Number | types.Boolean)
        else kind
        for kind in kinds
    )


class _Typing(typing.Context):
    def __init__(self, usual: typing.Context) -> None:
        self.__dict__ = usual.__dict__

    def resolve_value_type(self, value: object) -> types.Type:
        plain = getattr(value, "py_func", None) or getattr(value, "function", value)
        if isinstance(plain, FunctionType) and self._lookup_global(plain) is None:
            if plain.__module__.partition(".")[0] not in ("numpy", "numba"):
                return types.Dispatcher(under_way.get().dispatcher_of(plain))
        return super().resolve_value_type(value)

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
        names_before = len(self.module.globals)
        self._check_constant_offsets(statement)
        super().lower_inst(statement)
        for name in list(self.module.globals)[names_before:]:
            for symbol, sentence in _REFUSED.items():
                if name.startswith(symbol):
                    under_way.get().refuse(statement.loc, sentence)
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

    def _check_constant_offsets(self, statement: ir.Stmt) -> None:
        kind = self._indexed(statement)
        if kind is not None and statement.value.op == "static_getitem":
            if max(map(abs, offsets := statement.value.index)) > kind.radius:
                sentence = f"The rule reads {list(offsets)}, past its radius of {kind.radius}; raise the radius."
                under_way.get().refuse(statement.loc, sentence)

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
        own = status.type(len(faults))
        faults.append(at_line(statement.loc.filename, statement.loc.line, self._sentence_for(statement)))
        with self.builder.goto_block(block):
            # A function of the user's that this one calls has the better line.
            number = self.builder.select(self.builder.icmp_signed(">", status, status.type(1)), status, own)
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
        manager.passes = [(_Lowering if each is typed_passes.NativeLowering else each, words) for each, words in manager.passes]
        manager.finalize()
        return [manager]
