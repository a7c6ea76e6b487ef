import io
import pickle

import numpy as np
import pytest
from PIL import Image

from references import toppled
from scree import sandpile


@pytest.mark.parametrize("lattice", ["square", "triangular", "honeycomb", "moore", "cubic"])
@pytest.mark.parametrize("periodic", ["", "x", "y", "xy"])
def test_it_topples_as_a_plain_loop_does(lattice, periodic):
    random = np.random.default_rng(1)
    start = random.integers(0, 20, (5, 8, 12) if lattice == "cubic" else (14, 20))
    live = random.random(start.shape) > (0.05 if periodic else 0)
    sink = (1,) * (start.ndim - 1) + (-2,)
    kept = start.copy()
    done = sandpile.stabilise(
        start, odometer=True, lattice=lattice, periodic=periodic, mask=live, sinks=[sink]
    )
    live[sink] = False
    heights, odometer = toppled(start, lattice, periodic, live)
    assert np.array_equal(done.heights, heights)
    assert np.array_equal(done.odometer, odometer)
    assert np.array_equal(start, kept)
    assert done.heights.dtype == np.uint8


START = np.random.default_rng(2).integers(0, 100, (9, 14))


def unaligned(array):
    return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "start",
    [
        *(START.astype(kind) for kind in ("i1", "u2", ">i4", "u8", "f4", "f8")),
        START.tolist(),
        np.asfortranarray(START),
        START[::-1, ::-2],
        np.broadcast_to(7, (4, 5)),
        unaligned(START),
        memoryview(START),
        START > 50,
        [[2**40]],
    ],
)
def test_any_array_like_goes_in(start):
    assert np.array_equal(sandpile.stabilise(start), toppled(start)[0])


def test_a_result_is_no_copy_and_outlives_its_owner():
    heights = sandpile.stabilise(START).heights[1:]
    assert not np.asarray(heights).flags.owndata
    sandpile.identity(100)
    assert np.array_equal(heights, toppled(START)[0][1:])


def test_a_limit_stops_the_synchronous_order():
    done = sandpile.stabilise([[0, 0, 0], [0, 1000, 0]], synchronous=True, iterations=1)
    assert done.heights.tolist() == [[0, 250, 0], [250, 0, 250]]
    assert not done.stable


@pytest.mark.parametrize(
    "joins",
    [{}, {"mask": "disc"}, {"lattice": "triangular", "periodic": "x"}, {"periodic": True, "sinks": [(0, 0)]}],
)
def test_the_group_has_its_laws(joins):
    zero = sandpile.identity((9, 14), **joins)
    a = sandpile.recurrent(START, **joins)
    assert sandpile.is_recurrent(a, **joins)
    assert not sandpile.is_recurrent(np.zeros((9, 14), int), **joins)
    assert np.array_equal(sandpile.add(a, zero, **joins), a)
    assert np.array_equal(sandpile.add(a, sandpile.inverse(START, **joins), **joins), zero)
    assert sandpile.group_order((9, 14), **joins) % sandpile.order(a, **joins) == 0


def test_the_identity_is_that_of_its_definition():
    six = np.full((70, 90), 6)
    assert np.array_equal(sandpile.identity(six.shape), toppled(six - toppled(six)[0])[0])
    assert sandpile.identity(mask=np.ones((3, 3))).tolist() == [[2, 1, 2], [1, 0, 1], [2, 1, 2]]
    assert sandpile.identity(3, lattice="cubic").shape == (3, 3, 3)
    assert sandpile.group_order(3) == 100352


def test_a_sum_does_not_overflow_its_operands_type():
    tall = np.full((4, 4), 200, np.uint8)
    assert np.array_equal(sandpile.add(tall, tall), toppled(np.full((4, 4), 400))[0])


@pytest.mark.parametrize("lattice", ["square", "cubic"])
def test_a_pile_is_cropped_to_its_sand(lattice):
    done = sandpile.pile(1e3, lattice=lattice, odometer=True)
    start = np.zeros(done.heights.shape, int)
    start.flat[start.size // 2] = 1000
    heights, odometer = toppled(start, lattice)
    assert heights.sum() == 1000
    assert np.array_equal(sandpile.pile(1000, lattice=lattice), heights)
    assert np.array_equal(done.odometer, odometer)


def test_heights_are_an_array_that_is_drawn():
    zero = sandpile.identity((20, 30))
    assert len(repr(zero)) < 300
    assert type(zero + zero) is np.ndarray
    assert np.isscalar(zero.sum())
    assert np.array_equal(pickle.loads(pickle.dumps(zero)), zero)
    pixels = np.asarray(Image.open(io.BytesIO(zero._repr_png_())))[::8, ::8][1:-1, 1:-1]
    assert np.array_equal(pixels[..., 0] > pixels[..., 2], zero == 3)
    assert zero[0]._repr_png_() is None
    assert (
        sandpile.identity(8, lattice="triangular")._repr_png_()
        != sandpile.identity(8, lattice="triangular")[:]._repr_png_()
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sandpile.stabilise([[1, -1]]), "negative"),
        (lambda: sandpile.stabilise([[1.5]]), "whole"),
        (lambda: sandpile.stabilise([[np.nan]]), "whole"),
        (lambda: sandpile.stabilise([[2**62, 1]]), "2\\^62"),
        (lambda: sandpile.stabilise([1, 2]), "dimensions"),
        (lambda: sandpile.stabilise([["1"]]), "numbers"),
        (lambda: sandpile.stabilise(np.ma.masked_less([[1, 2]], 2)), "masked"),
        (lambda: sandpile.stabilise(np.zeros((0, 3), int)), "no cells"),
        (lambda: sandpile.stabilise([[9, 9], [9, 9]], periodic=True), "no sink.*sinks="),
        (lambda: sandpile.identity((0, 3)), "shape"),
        (lambda: sandpile.identity(), "shape"),
        (lambda: sandpile.identity(10**9), "memory"),
        (lambda: sandpile.identity(3, lattice="kagome"), "triangular"),
        (lambda: sandpile.identity(3, periodic="z"), "periodic"),
        (lambda: sandpile.identity(3, mask=np.ones((3, 4))), "mask"),
        (lambda: sandpile.identity(3, mask=np.zeros((3, 3))), "no live cell"),
        (lambda: sandpile.identity(3, sinks=[(3, 0)]), "index"),
        (lambda: sandpile.add([[1]], [[1, 2]]), "shapes"),
        (lambda: sandpile.pile(-1), "grains"),
        (lambda: sandpile.pile(2**70), "grains"),
    ],
)
def test_bad_input_gets_a_sentence(call, words):
    with pytest.raises(ValueError, match=words):
        call()
