"""A hash of all that a rule's machine code depends on, down to the constants and functions that it names."""

import dis
import functools
import hashlib
import importlib.metadata
import pickle
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from scree._rules.machine_code import processor
from scree._rules.rule import Rule, is_librarys
from scree._rules.signature import Signature

_PARTS_OF_CODE = (
    "name",
    "code",
    "consts",
    "names",
    "varnames",
    "freevars",
    "argcount",
    "kwonlyargcount",
    "linetable",
    "exceptiontable",
)


@functools.cache
def _tools() -> bytes:
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(repr((sys.version, versions, processor())).encode() + sources).digest()


class Fingerprint(NamedTuple):
    digest: str
    # The file and the first line of each function. The digest leaves them out, since a notebook's change.
    places: tuple[tuple[str, int], ...]


@functools.lru_cache(maxsize=1024)
def _names_in(code: CodeType) -> tuple[list[str], list[str]]:
    """Its global names, and all its names, which include attributes."""
    outer = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    inner = [_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return sorted(outer.union(*(each[0] for each in inner))), sorted(
        set(code.co_names).union(*(each[1] for each in inner))
    )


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
        if value in within or is_librarys(value.__name__):
            return value.__name__
        return [
            (name, self._named(vars(value)[name], names, (*within, value)))
            for name in names
            if name in vars(value)
        ]

    def _parts_of(self, function: FunctionType) -> object:
        if function in self.functions:
            return self.functions[function]
        self.functions[function] = len(self.functions)
        global_names, names = _names_in(function.__code__)
        used = [(name, function.__globals__[name]) for name in global_names if name in function.__globals__]
        used += [("", cell.cell_contents) for cell in function.__closure__ or ()]
        # The rule's own defaults are parameters, which are given at each run.
        defaults = (function.__defaults__, function.__kwdefaults__) if len(self.functions) > 1 else None
        return function.__code__, defaults, [(name, self._named(value, names)) for name, value in used]

    def reducer_override(self, value: Any) -> Any:
        plain = value.function if isinstance(value, Rule) else getattr(value, "py_func", value)
        if isinstance(plain, FunctionType) and not is_librarys(plain.__module__):
            return tuple, (self._parts_of(plain),)
        if isinstance(value, CodeType):
            return tuple, ([getattr(value, f"co_{part}") for part in _PARTS_OF_CODE],)
        if isinstance(value, type) and issubclass(value, tuple) and value is not tuple:
            return tuple, (
                (value.__name__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)),
            )
        if isinstance(value, type) and hasattr(value, "__members__"):
            return tuple, ([(name, member.value) for name, member in value.__members__.items()],)
        return NotImplemented


def fingerprint_of(rule: Signature) -> Fingerprint | None:
    """None if the rule names something that can't be hashed, such as a C function."""
    hasher = _Hasher()
    try:
        hasher.dump(rule)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, RecursionError):
        return None
    places = tuple((each.__code__.co_filename, each.__code__.co_firstlineno) for each in hasher.functions)
    return Fingerprint(hasher.digest.hexdigest(), places)
