"""Each faulty line ends in `# here`, which the error must quote."""

import random

import numpy as np
import pytest

import scree


def past_constant(at):
    near = at[0, 0]
    far = at[0, 2]  # here
    return near + far


def past_in_loop(at):
    total = 0.0
    for down in range(-2, 3):
        total += at[down, 0]  # here
    return total


def far_helper(at, by):
    return at[by, 0]  # here


def past_in_helper(at):
    near = far_helper(at, 1)
    return near + far_helper(at, 1 + at.row % 2 + int(at[0, 0]))


def raises(at):
    if at[0, 0] > 0:
        raise ArithmeticError("too hot")  # here
    return 0.0


def out_of_table(at):
    weight = (1.0, 2.0)[int(at[0, 0]) + 5]  # here
    return 2 * weight


def unknown_name(at):
    value = at[0, 0] * undefined  # noqa: F821  # here
    return 2 * value


def unknown_attribute(at):
    value = at.colum  # here
    return 2 * value


def bad_operands(at):
    value = at[0, 0] + "text"  # here
    return 2 * value


def bad_helper(x):
    opened = open("file")  # noqa: PTH123, SIM115  # here
    return x + opened


def calls_bad_helper(at):
    return bad_helper(at[0, 0])


def three_offsets(at):
    value = at[0, 0, 0]  # here
    return 2 * value


def writes(at):
    at[0, 0] = 1  # here
    return 0


def imports(at):
    import math  # here

    return math.pi * at[0, 0]


def own_chance(at):
    value = random.random()  # here
    return value * at[0, 0]


def numpys_chance(at):
    value = np.random.normal()  # here
    return value * at[0, 0]


def prints(at):
    print(at[0, 0])  # here
    return 0


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)  # here


def recurses(at):
    return factorial(at.row)


def forgets_to_return(at):  # noqa: RET503
    if at[0, 0] > 0:
        return 1.0  # here


def returns_two(at):
    return at[0, 0], 1  # here


def returns_complex(at):
    return at[0, 0] * 1j  # here


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (past_constant, r"\[0, 2\], past its radius of 1"),
        (past_in_loop, "past its radius"),
        (past_in_helper, "past its radius"),
        (raises, "ArithmeticError: too hot"),
        (out_of_table, "out of range"),
        (unknown_name, "'undefined' is not defined"),
        (unknown_attribute, "colum"),
        (bad_operands, "can't be compiled"),
        (calls_bad_helper, "open"),
        (three_offsets, "indexed by 2"),
        (writes, "can't be compiled"),
        (imports, "can't be compiled"),
        (own_chance, r"at\.random"),
        (numpys_chance, r"at\.random"),
        (prints, "print"),
        (recurses, "recursive"),
        (forgets_to_return, "None"),
        (returns_two, "returns 2"),
        (returns_complex, "complex"),
    ],
)
def test_the_error_points_at_the_line_and_the_field_is_kept(function, words):
    field = np.ones((5, 40))
    with pytest.raises(scree.RuleError, match=words) as caught:
        scree.run(scree.rule(function), field, steps=1)
    text = str(caught.value)
    assert f'File "{__file__}", line' in text
    assert "# here" in text
    assert len(text) < 500
    assert (field == 1).all()


def test_a_late_fault_says_what_became_of_the_field():
    @scree.rule
    def late(at):
        return at[0, 2 * (at.step == 7 and at.row == 3 and at.column == 21)] + 1

    with pytest.raises(scree.RuleError, match="past its radius") as caught:
        scree.run(late, np.ones((5, 40)), steps=10)
    assert "between steps" in caught.value.__notes__[0]
