"""A sandpile's heights, as an array that a notebook draws."""

from typing import Any

import numpy as np

from scree import _native
from scree._arguments import Array, contiguous
from scree._lattices import Lattice
from scree._pictures import LONGEST_SIDE, png_of_pixels


class Heights(np.ndarray[tuple[int, ...], np.dtype[Any]]):
    """A NumPy array of a sandpile's heights, which a notebook shows as a picture, on its own lattice.

    Arithmetic on it gives plain arrays.
    """

    # A view or a copy has none, and is drawn on the square lattice.
    _domain: _native.Domain | None = None

    @staticmethod
    def _of(cells: Array, domain: _native.Domain) -> "Heights":
        heights = cells.view(Heights)
        heights._domain = domain
        return heights

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:  # noqa: ANN401
        return array[()] if return_scalar else array

    def __repr__(self) -> str:
        with np.printoptions(threshold=min(100, np.get_printoptions()["threshold"]), edgeitems=2):
            return repr(np.asarray(self))

    def _repr_png_(self) -> bytes | None:
        if self.ndim not in (2, 3) or self.size == 0 or self.dtype.kind != "u":
            return None
        domain = self._domain or Lattice.of(self.shape, None, None).domain()
        cells = contiguous(self, self.dtype.newbyteorder("="))
        return png_of_pixels(_native.sandpile_picture(cells, domain, LONGEST_SIDE))
