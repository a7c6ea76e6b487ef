import json

import numpy as np
import pytest

import scree
from references import Near


@pytest.mark.parametrize(
    ("shape", "keywords", "flags"),
    [
        ((10, 16), {}, "--cells 16x10"),
        (
            8,
            {"model": "manna", "lattice": "triangular", "periodic": "x"},
            "--cells 8 --model manna --lattice triangular --periodic x",
        ),
        (20, {"model": "oslo", "chains": 3}, "--cells 20 --model oslo --chains 3"),
        ((3, 4, 5), {"at": (1, 2, 3), "sinks": [(2, 1, 0)]}, "--cells 5x4x3 --at 1,2,3 --sink 2,1,0"),
    ],
)
def test_avalanches_are_the_apps(app, tmp_path, shape, keywords, flags):
    app("avalanches", *flags.split(), "--drops", 3000, "--seed", 7, "--log", tmp_path / "log.npy")
    log = np.load(tmp_path / "log.npy")
    done = scree.avalanches.run(shape, drops=3000, seed=7, **keywords)
    for name in ("topplings", "area", "duration", "loss"):
        assert np.array_equal(getattr(done, name), log[name])
        bins = done.histograms[name]
        assert np.array_equal(bins.counts, np.histogram(log[name], [*bins.low, bins.high[-1]])[0])
        assert done.means[name].value == pytest.approx(log[name].mean())
    for axis, indices in zip(("column", "row", "layer"), reversed(done.sites), strict=False):
        assert np.array_equal(indices, log[axis])
    assert done.largest.sum() == done.topplings.max()


def test_avalanches_have_dhars_mean_and_need_no_log():
    done = scree.avalanches.run(16, drops=2e5, log=False)
    mean, error = done.means["topplings"]
    assert abs(mean - 11.338215) < 4 * error < 1
    with pytest.raises(ValueError, match="log=False"):
        _ = done.topplings


@pytest.mark.parametrize("has_mask", [False, True])
def test_a_membrane_follows_its_equation(has_mask):
    random = np.random.default_rng(3)
    start, earlier = random.normal(size=(2, 30, 41))
    mask = random.random(start.shape) > 0.1
    mask[20, 13] = mask[5, -2] = True
    moves = np.pad((mask if has_mask else np.ones_like(mask))[1:-1, 1:-1], 1)
    now, before, heard = start * moves, earlier * moves, []
    for _ in range(50):
        near = Near(now, 1, [(0, 0)] * 2)
        now, before = (
            moves
            * (2 * now - before + 0.3 * (near[1, 0] + near[-1, 0] + near[0, 1] + near[0, -1] - 4 * now)),
            now,
        )
        heard.append([now[20, 13], now[5, -2]])
    kept = start.copy()
    done = scree.wave.run(
        start,
        before=earlier.T.copy().T,
        steps=50,
        c=0.3,
        probes=[(20, 13), (5, -2)],
        mask=mask if has_mask else None,
    )
    for found, expected in ((done.heights, now), (done.before, before), (done.probes, heard)):
        np.testing.assert_allclose(found, expected, atol=1e-11)
    assert np.array_equal(start, kept)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"plate": True, "c": 0.05}, "--plate -c 0.05"),
        (
            {"plate": True, "c": 0.03, "edges": "supported", "viscosity": 0.1},
            "--plate -c 0.03 --edges supported --viscosity 0.1",
        ),
        ({"plate": True, "c": 0.05, "mask": "disc"}, "--plate -c 0.05 --round"),
        ({"mask": "disc", "damping": 0.01}, "--round --damping 0.01"),
    ],
)
def test_a_struck_sheet_is_the_apps(app, tmp_path, keywords, flags):
    app(
        "wave2d",
        *flags.split(),
        "-s",
        "40x32",
        "-i",
        100,
        "--strike",
        "12,20",
        "--output",
        tmp_path / "end.npy",
    )
    done = scree.wave.run(np.zeros((33, 41), int), strikes=[(12, 20)], steps=100, **keywords)
    assert np.array_equal(done.heights, np.load(tmp_path / "end.npy"))
    assert done.heights.any()


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"p": 0.7, "width": 300}, "-p 0.7 --width 300"),
        (
            {"p": 0.7, "p2": 0.9, "width": 11, "model": "dk", "start": "single"},
            "-p 0.7 --p2 0.9 --width 11 --model dk --start single",
        ),
        ({"p": 0.3, "width": (20, 50), "model": "bond"}, "-p 0.3 --width 50x20 --model bond"),
    ],
)
def test_percolation_is_the_apps(app, keywords, flags):
    done = scree.percolation.run(height=77, replicas=30, seed=5, **keywords)
    last = json.loads(
        app("percolation", *flags.split(), "--height", 77, "--replicas", 30, "--seed", 5, "--json")
    )
    assert done.density.shape == (78,)
    assert done.density[-1] == last["density"] > 0
    assert done.observed.survival_error[-1] == last["survival_error"]
    every = scree.percolation.run(height=77, replicas=30, seed=5, rows=range(78), every_row=False, **keywords)
    assert np.array_equal(done.density, every.observed.density)


def test_a_full_cone_gains_a_site_a_row():
    done = scree.percolation.run(1, width=128, height=100, start="single")
    assert np.array_equal(128 * done.density, np.arange(1, 102))


@scree.rule(radius=0)
def invert(at):
    return 1 / at[0, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "call",
    [
        lambda: scree.sandpile.stabilise(np.full((6, 7, 8), 9), odometer=True),
        lambda: scree.avalanches.run(8, drops=100),
        lambda: scree.wave.run(np.zeros((9, 9)), steps=0, mask="disc"),
        lambda: scree.percolation.run(0.7, width=64),
        lambda: scree.percolation.run(0, width=64, rows="log", every_row=False),
        lambda: scree.run(invert, np.eye(3), steps=1),
    ],
)
def test_a_result_is_short_in_words_and_has_a_picture(call):
    done = call()
    assert len(repr(done)) < 100
    assert done._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: scree.avalanches.run(8, drops=0), "drops"),
        (lambda: scree.avalanches.run(8, drops=1e14), "log=False"),
        (lambda: scree.avalanches.run(8, model="zhang"), "manna"),
        (lambda: scree.avalanches.run((8, 8), model="oslo"), "line"),
        (lambda: scree.avalanches.run(8, periodic=True), "sinks="),
        (lambda: scree.avalanches.run(8, seed=-1), "seed"),
        (lambda: scree.wave.run(np.zeros((9, 9)), steps=1, c=0.6), "0.5"),
        (lambda: scree.wave.run(np.full((9, 9), np.nan), steps=1), "finite"),
        (lambda: scree.wave.run(np.zeros((2, 9)), steps=1), "3 points"),
        (lambda: scree.wave.run(np.zeros((9, 9), complex), steps=1), "real"),
        (lambda: scree.wave.run(np.zeros((9, 9)), steps=1, probes=[(9, 0)]), "probes"),
        (lambda: scree.wave.run(np.zeros((9, 9)), steps=1, probes=(4, 4)), "probes"),
        (lambda: scree.wave.run(np.zeros((9, 9)), steps=1e15, probes=[(4, 4)]), "memory"),
        (lambda: scree.wave.run(np.zeros((9, 9)), steps=1, edges="free"), "plate"),
        (lambda: scree.wave.run(np.zeros((9, 9)), steps=1, plate=True, edges="free", mask="disc"), "clamped"),
        (lambda: scree.percolation.run(1.5), "0 to 1"),
        (lambda: scree.percolation.run("0.5"), "number"),
        (lambda: scree.percolation.run(0.5, model="dk"), "p2"),
        (lambda: scree.percolation.run(0.5, height=2**47), "memory"),
        (lambda: scree.percolation.run(0.5, height=2**60), "height"),
        (lambda: scree.percolation.run(0.5, height=5, rows=[6]), "past"),
    ],
)
def test_bad_input_gets_a_sentence(call, words):
    with pytest.raises(ValueError, match=words):
        call()
