"""Results as PNG files, for notebooks. The drawing libraries are slow to import, so that waits until here."""

import io
import math
from collections.abc import Mapping, Sequence

import numpy as np

from scree._arguments import Array

LONGEST_SIDE = 1024
_SHORTEST_SIDE = 256


def png_of_pixels(pixels: Array) -> bytes:
    from PIL import Image

    picture = Image.fromarray(pixels)
    scale = max(1, _SHORTEST_SIDE // max(picture.size))
    file = io.BytesIO()
    picture.resize((picture.width * scale, picture.height * scale), Image.Resampling.NEAREST).save(
        file, "PNG"
    )
    return file.getvalue()


def _pixels_of(field: Array, is_signed: bool) -> Array:
    from matplotlib import colormaps, colors

    flat = field[len(field) // 2] if field.ndim == 3 else field
    stride = math.ceil(max(flat.shape) / LONGEST_SIDE)
    shown = flat[::stride, ::stride]
    values = np.ma.masked_invalid((abs(shown) if shown.dtype.kind == "c" else shown).astype(float))
    scale = colors.CenteredNorm(halfrange=abs(values).max() or 1) if is_signed else colors.Normalize()
    return np.asarray(colormaps["RdBu_r" if is_signed else "viridis"](scale(values), bytes=True))


def png_of_fields(fields: Sequence[Array], is_signed: bool = False) -> bytes:
    """Side by side. Of a solid, its middle layer."""
    return png_of_pixels(np.hstack([_pixels_of(field, is_signed) for field in fields]))


def png_of_power_laws(curves: Mapping[str, tuple[Array, Array]], across: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3.5), layout="constrained")
    axes = figure.subplots()
    for name, (x, y) in curves.items():
        can_show = (x > 0) & (y > 0)
        axes.plot(x[can_show], y[can_show], label=name)
    if any(np.size(line.get_xdata()) for line in axes.lines):
        axes.set(xscale="log", yscale="log")
    axes.set(xlabel=across)
    axes.legend()
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()
