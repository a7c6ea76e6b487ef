"""Teaches Numba what a rule's `at` is. It is a pointer, which only provided.py looks into."""

import ctypes
import operator
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.typing import signature, templates
from numba.extending import lower_builtin, lower_getattr_generic, models, register_model
from numba.np.numpy_support import from_dtype

from scree._rules.provided import PLACE_AND_STEP, PROVIDED
from scree._rules.signature import Signature

INDEX = ir.IntType(64)

# Numba links all that it compiles, though nothing of that is ever run.
for _name in PROVIDED:
    llvm.add_symbol(_name, ctypes.cast(ctypes.CDLL(None).abort, ctypes.c_void_p).value)


class NeighbourhoodType(types.Type):
    def __init__(self, rule: Signature, is_read_only: bool, field: int) -> None:
        cell = rule.read_only if is_read_only else rule.written
        self.radius = rule.radius
        self.dimensions = rule.dimensions
        self.is_read_only = is_read_only
        self.stored = from_dtype(cell.dtypes[field])
        self.members = tuple(cell.members_of_field[field])
        # Sums of small unsigned integers would otherwise be unsigned, and their differences floats.
        self.given = (
            types.int64
            if isinstance(self.stored, types.Integer) and self.stored != types.uint64
            else self.stored
        )
        super().__init__(
            f"neighbourhood of {'read-only ' if is_read_only else ''}field {field} ({self.stored})"
        )

    @property
    def key(self) -> object:
        return self.name, self.radius, self.dimensions, self.members


register_model(NeighbourhoodType)(models.OpaqueModel)


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value | int) -> ir.Value:
    """One of PROVIDED."""
    values = [INDEX(each) if isinstance(each, int) else each for each in arguments]
    kind = ir.FunctionType(result, [each.type for each in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def read(
    context: Any, builder: ir.IRBuilder, kind: NeighbourhoodType, at: ir.Value, offsets: Sequence[Any]
) -> ir.Value:
    """As `kind.stored`. The offsets are deeper, down and right."""
    parts = []
    for member in kind.members:
        part = from_dtype(member.dtype)
        where = (int(kind.is_read_only), member.bytes_before, member.dtype.itemsize, *offsets)
        address = call(builder, "scree_address", cgutils.voidptr_t, at, *where)
        address = builder.bitcast(address, context.get_data_type(part).as_pointer())
        parts.append(context.unpack_value(builder, part, address))
    if len(parts) == 1:
        return parts[0]
    number = context.make_complex(builder, kind.stored)
    number.real, number.imag = parts
    return number._getvalue()


@templates.infer_global(operator.getitem)
class _Indexing(templates.AbstractTemplate):
    def generic(self, args: Sequence[types.Type], _keywords: object) -> Any:
        kind, offsets = args
        if not isinstance(kind, NeighbourhoodType):
            return None
        if not (
            isinstance(offsets, types.BaseTuple)
            and len(offsets) == kind.dimensions
            and all(isinstance(offset, types.Integer) for offset in offsets)
        ):
            example = ", ".join(["0"] * (kind.dimensions - 1) + ["1"])
            raise errors.TypingError(
                f"This field is indexed by {kind.dimensions} whole numbers, as in at[{example}]."
            )
        return signature(kind.given, kind, types.UniTuple(types.int64, kind.dimensions))


@lower_builtin(operator.getitem, NeighbourhoodType, types.UniTuple)
def _index(context: Any, builder: ir.IRBuilder, types_: Any, arguments: Sequence[ir.Value]) -> ir.Value:
    kind = types_.args[0]
    offsets = cgutils.unpack_tuple(builder, arguments[1])
    # With constant offsets this costs nothing.
    for offset in offsets:
        is_past = builder.icmp_unsigned(">", builder.add(offset, INDEX(kind.radius)), INDEX(2 * kind.radius))
        with cgutils.if_unlikely(builder, is_past):
            context.call_conv.return_user_exc(builder, IndexError)
    value = read(context, builder, kind, arguments[0], [0, *offsets][-3:])
    return context.cast(builder, value, kind.stored, kind.given)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = NeighbourhoodType

    def generic_resolve(self, _kind: NeighbourhoodType, name: str) -> types.Type | None:
        return types.int64 if name in PLACE_AND_STEP else None

    @templates.bound_function("neighbourhood.random")
    def resolve_random(self, _kind: NeighbourhoodType, args: Sequence[types.Type], keywords: object) -> Any:
        if keywords or len(args) > 1 or not all(isinstance(number, types.Integer) for number in args):
            raise errors.TypingError("random() takes nothing, or a whole number that tells the draws apart.")
        return signature(types.float64, *(types.int64 for _ in args))


@lower_getattr_generic(NeighbourhoodType)
def _place_or_step(
    _context: Any, builder: ir.IRBuilder, _kind: types.Type, at: ir.Value, name: str
) -> ir.Value:
    return call(builder, f"scree_{name}", INDEX, at)


@lower_builtin("neighbourhood.random", NeighbourhoodType)
@lower_builtin("neighbourhood.random", NeighbourhoodType, types.Integer)
def _random(_context: Any, builder: ir.IRBuilder, _types: Any, arguments: Sequence[ir.Value]) -> ir.Value:
    return call(
        builder, "scree_draw" if len(arguments) == 2 else "scree_first_draw", ir.DoubleType(), *arguments
    )
