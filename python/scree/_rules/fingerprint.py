"""A hash of all that a rule's machine code depends on, down to the constants and functions that it names."""

import functools
import hashlib
import importlib.metadata
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from scree._rules.machine_code import processor
from scree._rules.signature import Signature

# Their functions change only with their versions.
_LIBRARIES = {"numpy", "numba", *sys.stdlib_module_names}


@functools.cache
def _tools() -> bytes:
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(repr((sys.version, versions, processor())).encode() + sources).digest()


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class _Hasher(pickle.Pickler):
    """Pickle would name a function or a module, where what matters is what it holds now."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256(_tools())
        super().__init__(SimpleNamespace(write=self.digest.update))
        self.fast = True
        self.functions: dict[FunctionType, int] = {}

    def _named(self, value: object, names: list[str], within: tuple[ModuleType, ...] = ()) -> object:
        if not isinstance(value, ModuleType):
            return value
        if value in within or value.__name__.partition(".")[0] in _LIBRARIES:
            return value.__name__
        return [(name, self._named(vars(value)[name], names, (*within, value))) for name in names if name in vars(value)]

    def _parts_of(self, function: FunctionType) -> object:
        if function in self.functions:
            return self.functions[function]
        self.functions[function] = len(self.functions)
        names = sorted(set(_names_in(function.__code__)))
        used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
        used += [("", cell.cell_contents) for cell in function.__closure__ or ()]
        # The rule's own defaults are parameters, which are given at each run.
        defaults = (function.__defaults__, function.__kwdefaults__) if len(self.functions) > 1 else None
        return function.__code__, defaults, [(name, self._named(value, names)) for name, value in used]

    def reducer_override(self, value: Any) -> Any:
        plain = getattr(value, "py_func", value)
        if isinstance(plain, FunctionType) and (plain.__module__ or "").partition(".")[0] not in _LIBRARIES:
            return tuple, (self._parts_of(plain),)
        if isinstance(value, CodeType):
            place = (value.co_filename, value.co_name, value.co_firstlineno, value.co_linetable)
            body = (value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable)
            return tuple, ((place, body, value.co_argcount, value.co_kwonlyargcount, value.co_freevars),)
        if isinstance(value, type) and issubclass(value, tuple) and value is not tuple:
            return tuple, ((value.__name__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)),)
        if isinstance(value, type) and hasattr(value, "__members__"):
            return tuple, ([(name, member.value) for name, member in value.__members__.items()],)
        return NotImplemented


def fingerprint_of(rule: Signature) -> str | None:
    """None if the rule names something that can't be hashed, such as a C function."""
    hasher = _Hasher()
    try:
        hasher.dump(rule)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, RecursionError):
        return None
    return hasher.digest.hexdigest()
