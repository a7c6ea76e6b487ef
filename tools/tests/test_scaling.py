import json
import math
from itertools import pairwise
from pathlib import Path

from tests.support import LabTest

DIMENSION, TAU = 2.5, 1.3


def write_law(path: str, size: int, stated: bool = True, drops: float = 1e12) -> None:
    """The bins of s^-tau exp(-s / L^D), each taken at its middle."""
    ends = sorted({round(2 ** (step / 4)) for step in range(160)})
    lines = ["quantity,low,high,count,density" + (",size" if stated else "")]
    for quantity in ("topplings", "duration"):
        for low, high in pairwise(ends):
            middle = math.sqrt(low * (high - 1))
            density = middle**-TAU * math.exp(-middle / size**DIMENSION) / 4
            count = round(drops * density * (high - low))
            lines.append(f"{quantity},{low},{high},{count},{density:.6e}" + (f",{size}" if stated else ""))
    Path(path).write_text("\n".join(lines) + "\n")


class ScalingTest(LabTest):
    def test_a_known_law_gives_its_exponents(self) -> None:
        for size in (100, 200, 400):
            write_law(f"{size}.csv", size, stated=False)
        words = ["avalanches", "400.csv", "100.csv", "200.csv", "--sizes", "400", "100", "200"]
        fit = json.loads(self.drawn(*words, "--json")[0])
        for found in (fit, fit["duration"]):
            self.assertAlmostEqual(found["D"], DIMENSION, delta=0.005)
            self.assertAlmostEqual(found["tau"], TAU, delta=0.005)
            self.assertLess(found["D_error"], 0.005)
        self.assertRegex(self.printed(*words)[1], r"topplings D = 2\.\d+ \+- 0\.00\d tau = 1\.")

    def test_fewer_drops_give_larger_errors(self) -> None:
        errors = []
        for drops in (1e6, 1e8):
            write_law("a.csv", 20, drops=drops)
            write_law("b.csv", 40, drops=drops)
            errors.append(json.loads(self.printed("avalanches", "a.csv", "b.csv", "--json")[0])["D_error"])
        self.assertAlmostEqual(errors[0] / errors[1], 10, delta=3)

    def test_files_that_allow_no_fit_are_refused(self) -> None:
        write_law("a.csv", 20)
        write_law("b.csv", 40)
        write_law("bare.csv", 40, stated=False)
        write_law("few.csv", 40, drops=50)
        Path("joined.csv").write_text(Path("a.csv").read_text() + Path("b.csv").read_text())
        self.assert_refused("about one size", "avalanches", "a.csv", "a.csv")
        self.assert_refused("Only some", "avalanches", "a.csv", "bare.csv")
        self.assert_refused("fewer than 100", "avalanches", "a.csv", "few.csv")
        self.assert_refused("several sizes", "avalanches", "joined.csv")
        self.assert_refused("1 sizes for 2", "avalanches", "a.csv", "b.csv", "--sizes", "3")
        self.assert_refused("does not grow", "avalanches", "a.csv", "b.csv", "--sizes", "40", "20")
        self.assert_refused("two sizes", "avalanches", "a.csv", "--json")
