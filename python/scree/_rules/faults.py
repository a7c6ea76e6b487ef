"""Errors that point at a line of the user's."""

import linecache
import re
from types import FunctionType
from typing import NamedTuple

# Lines of Numba's messages that are about Numba.
_NOISE = re.compile(
    r"Failed in nopython|No implementation of|There are \d|- Of which|Overload |With argument|raised from"
)
_PLACE = re.compile(r'(?:File "|Raised from )(?P<file>.*?)(?:", line | \()(?P<line>\d+)[:)]')


class RuleError(ValueError):
    """A rule can't be compiled, read past its radius, or raised an exception. The text names the line."""


class Fault(NamedTuple):
    sentence: str
    filename: str
    line: int

    def __str__(self) -> str:
        source = linecache.getline(self.filename, self.line).strip()
        place = f'{self.sentence}\n  File "{self.filename}", line {self.line}'
        return f"{place}\n    {source}" if source else place


def at_last_line(function: FunctionType, sentence: str) -> RuleError:
    """For what concerns the whole function, or what it returns."""
    code = function.__code__
    return RuleError(str(Fault(sentence, code.co_filename, max(line or 0 for _, _, line in code.co_lines()))))


def _reason_in(text: str) -> str:
    if "yield in a closure" in text:
        return "Write a for loop in place of the generator."
    if specific := re.search(r"raised a specific error:\s*\w+: (?!Failed in nopython)(.*)", text):
        return specific[1]
    start = re.split(r'\n\s*(?:File "|During: )|Raised from', text)[0]
    lines = [line.strip() for line in start.splitlines() if line.strip() and not _NOISE.search(line)]
    return f"There is no {lines[0][4:]}." if lines and lines[0].startswith(">>> ") else " ".join(lines[:3])


def explained(function: FunctionType, error: Exception) -> RuleError:
    """From one of Numba's errors, which run to pages."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    sentence = f"{function.__name__} can't be compiled. {_reason_in(text)}"
    outer = getattr(error, "loc", None)
    # The first is the innermost, if the rule calls functions of the user's.
    for place in _PLACE.finditer(text):
        if not re.search(r"\b(numba|numpy)/", place["file"]):
            # Numba shortens the names of files.
            own = function.__code__.co_filename
            name = own if own.endswith(place["file"].lstrip("./")) else place["file"]
            return RuleError(str(Fault(sentence, name, int(place["line"]))))
    if outer is None:
        return at_last_line(function, sentence)
    return RuleError(str(Fault(sentence, outer.filename, outer.line)))
