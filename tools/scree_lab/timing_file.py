"""The timing CSV, as lib/scree/io/timing_csv.hpp writes it."""

import contextlib
import csv
import errno
import fcntl
import io
import os
from pathlib import Path

from scree_lab.errors import InputError
from scree_lab.tables import Row, read_text

HEADER = (
    "machine;size;tilew;tileh;threads;kernel;variant;tiling;iterations;schedule;places;label;arg;config;time"
)
COLUMNS = HEADER.split(";")
# A file that EasyPAP began may lack the rest.
NEEDED_COLUMNS = [name for name in COLUMNS if name not in {"tiling", "places", "config"}]
NUMBER_COLUMNS = {"size", "tilew", "tileh", "threads", "iterations", "time"}


def text_of(row: Row, column: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return row.cells.get(column, "").removeprefix("'")


def config_of(row: Row) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in text_of(row, "config").split(","))
    return {key.strip(): value.strip() for key, equals, value in pairs if equals}


def has_header(path: Path) -> bool:
    """False if the file is new or empty. One with another first line is refused."""
    if not path.exists():
        return False
    if not path.is_file():
        raise InputError(f"Can't append timings to '{path}': it is not a regular file.")
    text = read_text(path)
    if text and text.partition("\n")[0].replace('"', "") != HEADER:
        raise InputError(f"Can't append timings to '{path}': its first line is not the header {HEADER}.")
    return bool(text)


def append_row(path: Path, cells: dict[str, str]) -> None:
    """Adds one whole line or none, under the apps' lock. The cells are an app's, so they are guarded."""
    line = io.StringIO()
    csv.writer(line, delimiter=";", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow(
        int(cells[name]) if name in NUMBER_COLUMNS and cells[name].isdecimal() else cells[name]
        for name in COLUMNS
    )
    with path.open("a+b", buffering=0) as file:
        # Some cluster file systems have no locks. A line still goes out in one write there.
        with contextlib.suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        size = file.seek(0, os.SEEK_END)
        if not has_header(path):
            before = HEADER + "\n"
        else:
            before = "" if os.pread(file.fileno(), 1, size - 1) == b"\n" else "\n"
        text = (before + line.getvalue()).encode()
        if file.write(text) != len(text):
            file.truncate(size)
            raise OSError(errno.ENOSPC, "there is no room", str(path))
