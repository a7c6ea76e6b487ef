"""What all pictures share: their look, and being written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scree_lab.errors import FAILED_WRITES, InputError

Colour = tuple[float, float, float, float]

MOST_PANELS = 24


@contextmanager
def picture(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of that many inches, which is saved when the block ends."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("png", "svg"):
        raise InputError(f"Can't write '{path}': a picture ends in .png or .svg.")
    target = path.resolve()
    temporary = target.with_name(f".scree-lab-{os.getpid()}")
    with matplotlib.rc_context({"font.size": 9, "axes.axisbelow": True, "grid.alpha": 0.3}):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        try:
            figure.savefig(temporary, format=kind, dpi=120)
            temporary.replace(target)
        except OSError as error:
            if error.errno in FAILED_WRITES:
                raise OSError(error.errno, error.strerror, str(path)) from None
            raise InputError(f"Can't write '{path}': {error.strerror}.") from None
        finally:
            if temporary.exists():
                temporary.unlink()


def literal(text: str) -> str:
    """A user's text, in which matplotlib must find no mathematics, nor the mark of a hidden legend entry."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def panels(figure: Figure, count: int, columns: int) -> list[Axes]:
    rows = -(-count // columns)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def colour_of(place: int, count: int) -> Colour:
    if count <= 10:
        return matplotlib.colormaps["tab10"](place)
    if count <= 20:
        return matplotlib.colormaps["tab20"](place)
    return matplotlib.colormaps["turbo"](place / (count - 1))


def legend_beside(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
