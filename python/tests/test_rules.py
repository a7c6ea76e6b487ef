import math
import pickle

import numba
import numpy as np
import pytest

import scree
from references import philox, stepped


@scree.rule(radius=1)
def heat(at, rate=0.2):
    return at[0, 0] + rate * (at[-1, 0] + at[1, 0] + at[0, -1] + at[0, 1] - 4 * at[0, 0])


@scree.rule(radius=2)
def lopsided(at):
    return 0.5 * at[-2, 1] + 0.25 * at[1, -2] + 0.125 * at[2, 2]


@scree.rule(radius=1)
def solid(at):
    return 0.5 * at[-1, 0, 1] + 0.25 * at[1, -1, 0] + at[0, 1, -1] / 8 + at.layer + at.random(2)


@scree.rule(radius=1)
def react(u, v):
    return u[0, 0] - u[0, 0] * v[0, 1] / 1e4, v[-1, 0] + 0.1 * u.random() + u.random(
        3
    ) + u.row - 2 * u.column + u.step


@scree.rule(radius=4)
def acoustic(now, past, speed, weights):
    curvature = -5.694444 * now[0, 0]
    for k in range(1, 5):
        curvature += weights[k - 1] * (now[-k, 0] + now[k, 0] + now[0, -k] + now[0, k])
    return 2 * now[0, 0] - past[0, 0] + speed[1, -3] * curvature, now[0, 0]


def random_edges(random, dimensions):
    edges = {}
    for pair in [("left", "right"), ("top", "bottom"), ("front", "back")][:dimensions]:
        wraps = random.random() < 0.3
        edges |= {
            side: "periodic" if wraps else "mirror" if random.random() < 0.5 else random.random()
            for side in pair
        }
    return edges


@pytest.mark.parametrize(
    ("rule", "fields", "dtype", "read_only", "parameters"),
    [
        (heat, 1, "f8", 0, {"rate": 0.1}),
        (heat, 1, "f4", 0, {}),
        (heat, 1, "c16", 0, {"rate": 0.25j}),
        (lopsided, 1, "f8", 0, {}),
        (solid, 1, "f8", 0, {}),
        (react, 2, "f8", 0, {}),
        (acoustic, 2, "f4", 1, {"weights": [1.6, -0.2, 0.0253968, -0.00178571]}),
    ],
)
def test_a_rule_gives_numpys_bits_for_any_shape_edges_and_tiles(rule, fields, dtype, read_only, parameters):
    random = np.random.default_rng(4)
    dimensions = 3 if rule is solid else 2
    for _ in range(25):
        shape = (*random.integers(1, 40 if dimensions == 2 else 12, dimensions - 1), random.integers(1, 90))
        arrays = tuple(random.random(shape).astype(dtype) for _ in range(fields))
        options = parameters | {
            "steps": random.integers(0, 12),
            "edges": random_edges(random, dimensions),
            "read_only": [random.random(shape).astype(dtype) / 10 for _ in range(read_only)],
            "seed": int(random.integers(2**64, dtype=np.uint64)),
            "first_step": int(random.integers(2**40)) if rule is solid else 3,
        }
        expected = stepped(rule, arrays, **options)
        tiles = (
            {"tile": random.integers(4, 50, dimensions), "depth": random.integers(1, 9)}
            if random.random() < 0.7
            else {}
        )
        scree.run(rule, arrays, **options, **tiles)
        assert all(map(np.array_equal, arrays, expected)), (shape, options, tiles)


def test_wide_fields_follow_each_other_through_one_copy():
    random = np.random.default_rng(5)
    weights = {"weights": [1.6, -0.2, 0.0253968, -0.00178571]}
    for rule, fields, dtype, shape in [
        (acoustic, 2, "f4", (20, 4500)),
        (acoustic, 2, "f4", (20, 4500)),
        (heat, 1, "c8", (20, 4500)),
        (heat, 1, "c16", (20, 4500)),
        (heat, 1, "c16", (45, 2000)),
    ]:
        arrays = tuple(random.random(shape).astype(dtype) for _ in range(fields))
        options = {"steps": 9, "edges": random_edges(random, 2)}
        if rule is acoustic:
            options |= weights | {"read_only": [random.random(shape).astype(dtype) / 10]}
        expected = stepped(rule, arrays, **options)
        scree.run(rule, arrays, **options)
        assert all(map(np.array_equal, arrays, expected)), (dtype, shape)


def test_the_reference_is_philox():
    words = philox((0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344), (0xA4093822, 0x299F31D0))
    assert words == (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1)


@pytest.mark.parametrize(
    "view",
    [
        lambda whole: whole[5:30, 3:40],
        lambda whole: whole[::2],
        lambda whole: whole[::-1, ::3],
        lambda whole: whole.T,
        lambda whole: whole.view(">f8"),
        lambda whole: whole[:1],
    ],
)
def test_a_view_is_advanced_in_place_and_alone(view):
    whole = np.zeros((40, 50))
    view(whole)[...] = np.random.default_rng(5).random(view(whole).shape)
    expected = whole.copy()
    view(expected)[...] = stepped(heat, [view(whole)], 5, "mirror")[0]
    scree.run(heat, view(whole), steps=5, edges="mirror")
    assert whole.tobytes() == expected.tobytes()


@scree.rule(radius=1)
def life(at):
    neighbours = 0
    for down in (-1, 0, 1):
        for right in range(-1, 2):
            if down != 0 or right != 0:
                neighbours += at[down, right]
    return neighbours == 3 or (neighbours == 2 and at[0, 0] == 1)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32])
def test_a_glider_goes_round_a_torus(dtype):
    start = np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], (0, 37)).astype(dtype)
    field = start.copy()
    scree.run(life, field, steps=4 * 39, edges="periodic")
    assert np.array_equal(field, np.roll(start, (-1, -1), (0, 1)))


def test_a_run_counts_its_steps_to_rest():
    @scree.rule
    def flood(at):
        return max(at[0, 0], at[0, -1] - 1)

    field = np.zeros((3, 500), np.uint16)
    field[1, 0] = 300
    done = scree.run(flood, field, tile=32)
    assert (done.steps, done.at_rest) == (299, True)
    assert np.array_equal(field[1], np.maximum(300 - np.arange(500), 0))


def test_fields_of_several_types_have_their_own_edges():
    @scree.rule
    def shift(count, level, flag):
        return count[0, -1], level[0, -1], flag[0, -1]

    fields = (np.ones((2, 40), np.int8), np.ones((2, 40)), np.zeros((2, 40), bool))
    done = scree.run(shift, fields, steps=2, edges=(-3, 0.5, True), probes=[(0, 1), (1, 5)])
    assert [field[1, :3].tolist() for field in fields] == [[-3, -3, 1], [0.5, 0.5, 1], [True, True, False]]
    assert done.probes.tolist() == [[[1, 1, 0], [1, 1, 0]], [[-3, 0.5, 1], [1, 1, 0]]]


OFFSETS = [(0, 1), (1, 0)]


@scree.rule
def parity(at, inverts):
    total = int(inverts)
    for down, right in OFFSETS:
        total += at[down, right]
    return total % 2


@pytest.mark.parametrize("inverts", [False, True])
def test_a_flag_a_list_and_a_pickled_rule_are_taken(inverts):
    field = np.random.default_rng(8).random((9, 40)) < 0.5
    expected = np.roll(field, -1, 0) ^ np.roll(field, -1, 1) ^ inverts
    scree.run(pickle.loads(pickle.dumps(parity)), field, steps=1, edges="periodic", inverts=inverts)
    assert np.array_equal(field, expected)


def softened(x, power=2):
    return math.tanh(x) ** power


@numba.njit
def mean_round(at):
    return (at[0, 1] + at[0, -1]) / 2


TABLE = np.array([0.5, 2.0, -1.0])


def test_a_rule_may_use_math_tables_and_other_functions():
    @scree.rule
    def mixed(at):
        x = mean_round(at)
        while x > 0.25:
            x /= 3
        return softened(x) + math.exp(-x) * TABLE[at.column % 3] + sum([math.sqrt(x * k) for k in range(3)])

    field = np.random.default_rng(6).random((2, 50))

    expected = np.empty_like(field)
    for row, column in np.ndindex(field.shape):
        x = (field[row, (column + 1) % 50] + field[row, column - 1]) / 2
        while x > 0.25:
            x /= 3
        expected[row, column] = (
            softened(x) + math.exp(-x) * TABLE[column % 3] + (1 + math.sqrt(2)) * math.sqrt(x)
        )
    scree.run(mixed, field, steps=1, edges="periodic")
    np.testing.assert_allclose(field, expected, rtol=1e-13)


def test_sources_act_and_probes_record_after_each_step():
    field, expected, heard = np.zeros((20, 30)), np.zeros((20, 30)), []
    for step in range(2, 12):
        (expected,) = stepped(heat, [expected], 1)
        expected[3, 4] += step * step
        expected[5, -1] += [1, 2, 3, 4][step] if step < 4 else 0
        expected[0, 0] += 0.5
        heard.append([expected[3, 4], expected[5, 28]])
    sources = {(3, 4): lambda step: step * step, (5, -1): [1, 2, 3, 4], (0, 0): 0.5}
    done = scree.run(heat, field, steps=10, first_step=2, sources=sources, probes=[(3, 4), (5, 28)], tile=8)
    assert np.array_equal(field, expected)
    assert done.probes.tolist() == heard


def test_jacobi_meets_its_tolerance_at_the_known_centre():
    @scree.rule
    def jacobi(at, spacing):
        return (at[-1, 0] + at[1, 0] + at[0, -1] + at[0, 1] + spacing**2) / 4

    field = np.zeros((63, 63))
    done = scree.run(jacobi, field, tolerance=1e-11, spacing=1 / 64)
    assert done.converged
    assert done.residual_steps[-1] == done.steps
    assert done.residuals[-1] <= 1e-11 < done.residuals[-2]
    assert field[31, 31] == pytest.approx(0.0736714, abs=2e-5)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"reduction": "maximum"}, lambda changes: abs(changes).max()),
        ({"reduction": "sum"}, lambda changes: math.fsum(abs(changes).sum(0).flat)),
        (
            {"reduction": "sum", "residual": lambda old, new: new[1] - old[1]},
            lambda changes: math.fsum(changes[1].flat),
        ),
    ],
)
def test_a_reduction_is_exact(options, expected):
    fields = tuple(np.random.default_rng(7).random((2, 30, 40)))
    changes = np.subtract(stepped(react, fields, 3), stepped(react, fields, 2))
    done = scree.run(react, fields, steps=4, every=3, tile=16, **options)
    assert done.residuals.tolist() == [expected(changes)]
    assert not done.converged


FIELD = np.zeros((4, 5))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: scree.run(heat.function, FIELD), "@scree.rule"),
        (lambda: scree.rule(radius=65)(heat.function), "radius"),
        (lambda: scree.rule(3), "function"),
        (lambda: scree.run(heat, FIELD.tolist()), "in place"),
        (lambda: scree.run(heat, np.broadcast_to(1.0, (4, 5))), "read-only"),
        (lambda: scree.run(heat, np.lib.stride_tricks.as_strided(FIELD, strides=(8, 8))), "overlap"),
        (lambda: scree.run(heat, FIELD[0]), "dimensions"),
        (lambda: scree.run(heat, FIELD.astype("f2")), "precision"),
        (lambda: scree.run(heat, ()), "needs a field"),
        (lambda: scree.run(heat, FIELD, steps=-1), "steps"),
        (lambda: scree.run(heat, FIELD, edges="wrap"), "mirror"),
        (lambda: scree.run(heat, FIELD, edges=None), "edge"),
        (lambda: scree.run(heat, FIELD, edges={"front": 1}), "left"),
        (lambda: scree.run(heat, FIELD, edges={"left": "periodic"}), "opposite"),
        (lambda: scree.run(life, FIELD.astype("u1"), edges=-1), "can't hold"),
        (lambda: scree.run(heat, FIELD, rat=1), "rat is no option"),
        (lambda: scree.run(heat, FIELD, rate="1"), "rate"),
        (lambda: scree.run(heat, FIELD, rate=FIELD.repeat(100)), "read_only"),
        (lambda: scree.run(heat, FIELD, probes=[(4, 0)], steps=1), "probes"),
        (lambda: scree.run(heat, FIELD, probes=[(0, 0)]), "never rests"),
        (lambda: scree.run(heat, FIELD, sources={(0, 0): math.sin}), "steps"),
        (lambda: scree.run(heat, FIELD + np.nan, tolerance=1), "NaN"),
        (lambda: scree.run(react, FIELD, steps=1), "one more field"),
        (lambda: scree.run(lopsided, (FIELD, FIELD + 1)), "each of its 2 fields"),
        (lambda: scree.run(react, (FIELD, FIELD), steps=1), "share"),
        (lambda: scree.run(react, (FIELD, FIELD.T + 1), steps=1), "one shape"),
        (lambda: scree.run(scree.rule(lambda at, seed: seed), FIELD), "rename"),
    ],
)
def test_bad_input_gets_a_sentence(call, words):
    with pytest.raises(ValueError, match=words):
        call()
