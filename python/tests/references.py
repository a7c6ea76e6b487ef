"""Plain NumPy and Python, which share no code with Scree."""

import itertools

import numpy as np

CROSS = [(0, -1), (0, 1), (-1, 0), (1, 0)]
OFFSETS = {
    "square": CROSS,
    "triangular": [*CROSS, (1, -1), (-1, 1)],
    "moore": [each for each in itertools.product((-1, 0, 1), repeat=2) if any(each)],
    "cubic": [(0, *each) for each in CROSS] + [(-1, 0, 0), (1, 0, 0)],
}


def toppled(start, lattice="square", periodic="", live=True):
    """The stable heights and the odometer."""
    heights = np.array(start, np.int64) * live
    odometer = np.zeros_like(heights)
    degree = 3 if lattice == "honeycomb" else len(OFFSETS[lattice])
    modes = ["wrap" if axis in periodic else "constant" for axis in "zyx"[-heights.ndim :]]
    while (falls := heights // degree).any():
        odometer += falls
        near = Near(falls, 1, [(mode, mode) for mode in modes])
        if lattice == "honeycomb":
            gained = (
                near[0, -1] + near[0, 1] + np.where((near.row + near.column) % 2, near[-1, 0], near[1, 0])
            )
        else:
            gained = sum(near[each] for each in OFFSETS[lattice])
        heights = (heights - degree * falls + gained) * live
    return heights, odometer


def philox(counter, key):
    """Philox4x32-10, on arrays of 32-bit words that are held in 64 bits."""
    a, b, c, d = (np.asarray(each, np.uint64) for each in counter)
    first, second = key
    for _ in range(10):
        low, high = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (high >> 32) ^ b ^ first, high & 0xFFFFFFFF, (low >> 32) ^ d ^ second, low & 0xFFFFFFFF
        first, second = (first + 0x9E3779B9) & 0xFFFFFFFF, (second + 0xBB67AE85) & 0xFFFFFFFF
    return a, b, c, d


class Near:
    """A whole field, for a rule with no branches. Each axis has two sides: numbers, or np.pad's modes."""

    def __init__(self, field, radius, sides, step=0, seed=0):
        self.shape, self.radius, self.step, self.seed = field.shape, radius, step, seed
        self.layer, self.row, self.column = [0, *np.indices(field.shape)][-3:]
        self.padded = field
        for axis, pair in enumerate(sides):
            widths = [(radius, radius) if each == axis else (0, 0) for each in range(field.ndim)]
            before, after = (
                np.pad(self.padded, widths, side)
                if isinstance(side, str)
                else np.pad(self.padded, widths, constant_values=side)
                for side in pair
            )
            is_before = (np.arange(before.shape[axis]) < radius).reshape(-1, *[1] * (field.ndim - 1 - axis))
            self.padded = np.where(is_before, before, after)

    def __getitem__(self, offsets):
        return self.padded[
            tuple(
                slice(self.radius + by, self.radius + by + side)
                for by, side in zip(offsets, self.shape, strict=True)
            )
        ]

    def random(self, number=0):
        key = philox((self.step & 0xFFFFFFFF, self.step >> 32, 0, 0), divmod(self.seed, 2**32))
        a, b, c, d = philox((self.column // 2, self.row, self.layer, number), (int(key[0]), int(key[1])))
        return (np.where(self.column % 2, c << 32 | d, a << 32 | b) >> 12) / 2**52


def stepped(rule, fields, steps, edges=0, read_only=(), seed=0, first_step=0, **parameters):
    fields = [np.array(field) for field in fields]
    names = [("front", "back"), ("top", "bottom"), ("left", "right")][-fields[0].ndim :]
    modes = {"mirror": "symmetric", "periodic": "wrap"}
    given = [[edges.get(name, 0) if isinstance(edges, dict) else edges for name in pair] for pair in names]
    sides = [[modes.get(side, side) for side in pair] for pair in given]
    mirrored = [[side if side == "wrap" else "symmetric" for side in pair] for pair in sides]
    for step in range(first_step, first_step + steps):
        near = [Near(field, rule.radius, sides, step, seed) for field in fields]
        values = rule(*near, *(Near(field, rule.radius, mirrored) for field in read_only), **parameters)
        values = values if isinstance(values, tuple) else (values,)
        fields = [
            np.broadcast_to(value, field.shape).astype(field.dtype)
            for value, field in zip(values, fields, strict=True)
        ]
    return fields
