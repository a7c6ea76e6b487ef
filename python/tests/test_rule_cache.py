import types

import numpy as np

import scree

SCALE = 2
TABLE = np.array([1.0])
settings = types.ModuleType("settings")
settings.shift = 0


def helper(x):
    return x + TABLE[0]


def value_after(rule, **parameters):
    field = np.ones((1, 1))
    scree.run(rule, field, steps=1, **parameters)
    return field.item()


def test_a_changed_constant_function_or_module_is_seen(monkeypatch):
    factor = 1

    @scree.rule
    def rule(at):
        return factor * SCALE * helper(at[0, 0]) + settings.shift

    assert value_after(rule) == 4
    factor = 10
    assert value_after(rule) == 40
    monkeypatch.setitem(globals(), "SCALE", 3)
    assert value_after(rule) == 60
    TABLE[0] = 2
    assert value_after(rule) == 90
    monkeypatch.setattr(settings, "shift", 5)
    assert value_after(rule) == 95
    monkeypatch.setitem(globals(), "helper", lambda x: -x)
    assert value_after(rule) == -25


PROGRAM = """
import sys

@scree.rule
def scale(at, by):
    return by * at[0, 0]

field = np.ones((1, 1))
scree.run(scale, field, steps=1, by=3.0)
scree.run(scale, field, steps=1, by=5.0)
print(field.item(), "compiled" if "numba" in sys.modules else "loaded")
"""


def test_another_process_loads_the_code_unless_that_is_damaged(script, tmp_path):
    cache = str(tmp_path / "cache")
    assert script(PROGRAM, XDG_CACHE_HOME=cache).stdout == "15.0 compiled\n"
    assert script(PROGRAM, XDG_CACHE_HOME=cache).stdout == "15.0 loaded\n"
    (saved,) = (tmp_path / "cache/scree/rules").iterdir()
    saved.write_bytes(saved.read_bytes()[:-20])
    assert script(PROGRAM, XDG_CACHE_HOME=cache).stdout == "15.0 compiled\n"
    assert script(PROGRAM, XDG_CACHE_HOME="/dev/null").stdout == "15.0 compiled\n"


def test_a_rule_that_has_moved_is_loaded_and_its_errors_have_moved_too(script):
    program = """
import sys

@scree.rule
def far(at):
    return at[0, at.step + 2]

try:
    scree.run(far, np.ones((1, 1)), steps=1)
except scree.RuleError as error:
    print(str(error).split("line ")[1].split()[0], "numba" in sys.modules)
"""
    assert script(program).stdout == "8 True\n"
    # A global is no attribute, though it has the name of one.
    assert script("step = 5\n" + program).stdout == "9 False\n"


def test_a_rule_needs_no_source_file():
    assert value_after(scree.rule(eval("lambda at: at[0, 0] + 6"))) == 7
