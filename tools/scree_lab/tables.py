"""Reads the apps' CSV files, also after a spreadsheet has saved them, and prints tables."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scree_lab.errors import InputError

DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# 1,234 is a thousand in one country and about one in the next.
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]
    delimiter: str

    def refuse(self, column: str, wanted: str) -> InputError:
        return InputError(f"{self.place}: {column} is {self.cells[column][:40]!r}, but must be {wanted}.")

    def number(self, column: str, least: float = 0) -> float:
        text = self.cells[column]
        # Only where the comma is not the delimiter do spreadsheets write decimal commas.
        if self.delimiter != "," and not MAYBE_THOUSANDS.fullmatch(text):
            text = text.replace(",", ".")
        if not DECIMAL.fullmatch(text) or not least <= float(text) <= 1e100:
            raise self.refuse(column, f"a number from {least:g}, with a decimal point and no other marks")
        return float(text)

    def number_or_nan(self, column: str) -> float:
        return self.number(column) if self.cells.get(column) else math.nan

    def whole_number(self, column: str, least: int = 0) -> int:
        if MAYBE_THOUSANDS.fullmatch(self.cells[column]) or not self.number(column, least).is_integer():
            raise self.refuse(column, "a whole number with no marks between its digits")
        return int(self.number(column))


def read_text(path: Path) -> str:
    """A label may be in any encoding. Escapes keep two such labels apart."""
    return path.read_text(encoding="utf-8-sig", errors="backslashreplace")


def read_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows below the first line that names all the columns. There may be none."""
    text = read_text(path)
    if "\0" in text:
        raise InputError(f"'{path}' is not UTF-8 text; save it as UTF-8.")
    missing = list(columns)
    for delimiter in ";,\t":
        header: list[str] = []
        rows = []
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            for line in reader:
                cells = [" ".join(cell.split()) for cell in line]
                names = [cell.lower().lstrip("\ufeff") for cell in cells]
                place = f"'{path}', line {reader.line_num}"
                missing = min(missing, [name for name in columns if name not in names], key=len)
                if set(columns) <= set(names):  # it comes again where files were joined
                    header = names
                    if repeated := [name for name in header if name and header.count(name) > 1]:
                        raise InputError(f"{place}: two columns are named {repeated[0]!r}.")
                elif header and any(cells):
                    if any(header[len(cells) :]) or any(cells[len(header) :]):
                        raise InputError(f"{place}: the header has {len(header)} cells, not {len(cells)}.")
                    rows.append(Row(place, dict(zip(header, cells, strict=False)), delimiter))
        except csv.Error as error:
            raise InputError(f"'{path}', line {reader.line_num}: {error}.") from None
        if header:
            return rows
    raise InputError(f"'{path}' has no header with all the columns; it lacks {', '.join(missing)}.")


def read_some_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    if rows := read_rows(path, columns):
        return rows
    raise InputError(f"'{path}' has no rows below its header.")


def format_cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return "-"
    return f"{value:.0f}" if 1e3 <= value < 1e12 else f"{value:.4g}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(header), *([format_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))
