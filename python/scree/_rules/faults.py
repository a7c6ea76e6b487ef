"""Errors that point at a line of the user's."""

import linecache


class RuleError(ValueError):
    """A rule can't be compiled, read past its radius, or raised an exception. The text names the line."""


def at_line(filename: str, line: int, sentence: str) -> str:
    source = linecache.getline(filename, line).strip()
    return f'{sentence}\n  File "{filename}", line {line}' + (f"\n    {source}" if source else "")
