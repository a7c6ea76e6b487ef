"""Sessions, signals, threads and forks."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import scree
from scree._process import process

ZERO = [[2, 1, 2], [1, 0, 1], [2, 1, 2]]


@scree.rule(radius=1)
def count(at):
    return at[0, 0] + 1


def test_a_session_has_its_choices_and_writes_a_trace_that_the_lab_reads(tmp_path):
    with scree.Session(workers=2, scheduler="dmda", trace=tmp_path / "run.paje") as session:
        assert (session.workers, session.scheduler) == (2, "dmda")
        scree.run(count, np.zeros((512, 512)), steps=64, tile=128)
        with pytest.raises(ValueError, match="already"), scree.Session():
            pass
    assert "count" in (tmp_path / "run.paje").read_text()
    lab = Path(sys.executable).with_name("scree-lab")
    subprocess.run([lab, "gantt", "run.paje", "-o", "run.png"], cwd=tmp_path, check=True)
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"workers": 0}, "workers"),
        ({"scheduler": "best"}, "dmda"),
        ({"devices": "tpu"}, "opencl"),
        ({"trace": "/dev/null/x"}, "null"),
        ({"mpi": 2}, "mpi"),
    ],
)
def test_a_bad_session_is_refused_at_once(choices, words):
    with pytest.raises(ValueError, match=words), scree.Session(**choices):
        pytest.fail("It started.")
    assert scree.sandpile.identity(3).tolist() == ZERO


def test_opencl_gives_the_same(script):
    if "opencl" not in scree.build().devices:
        pytest.skip("This install has no OpenCL.")
    done = script("""
        def both():
            return scree.wave.run(np.eye(40), steps=30).heights, scree.percolation.run(0.7, width=99).density
        try:
            with scree.Session(devices="opencl"):
                on_device = both()
        except ValueError as error:
            raise SystemExit(print(error))
        print(all(map(np.array_equal, on_device, both())))
    """)
    if "no OpenCL" in done.stdout:
        pytest.skip(done.stdout)
    assert done.stdout == "True\n"


def test_between_calls_workers_sleep_and_the_environment_is_the_programs():
    with scree.Session(workers=1):
        pass
    before = subprocess.check_output(["env"])
    scree.sandpile.identity(300)
    assert subprocess.check_output(["env"]) == before
    spent = time.process_time()
    time.sleep(0.5)
    # Spinning workers would take all of it, each.
    assert time.process_time() - spent < 0.25


def interrupt(call):
    """From another thread, which can run only if the call has released the GIL."""

    def press_once_begun():
        while process.job is None:
            time.sleep(0.01)
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_once_begun).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        call()
    assert scree.sandpile.identity(3).tolist() == ZERO
    return caught.value


@pytest.mark.parametrize(
    "call",
    [
        lambda: scree.sandpile.identity(16000),
        lambda: scree.sandpile.stabilise(np.full((4000, 4000), 7, np.uint8), head_start=False),
        lambda: scree.avalanches.run(64, drops=1e12, log=False),
        lambda: scree.avalanches.run(2000, model="manna"),
        lambda: scree.avalanches.run(32768, model="oslo"),
        lambda: scree.wave.run(np.eye(500), steps=1e12),
        lambda: scree.percolation.run(0.9, height=1e12, every_row=False),
    ],
)
def test_ctrl_c_ends_a_call_that_would_take_very_long(call):
    interrupt(call)


def test_ctrl_c_leaves_a_field_at_a_whole_step():
    field = np.zeros((700, 700))
    (note,) = interrupt(lambda: scree.run(count, field, steps=1e12, tile=128)).__notes__
    assert (field == field[0, 0]).all()
    assert f"after {field[0, 0]:.0f} steps" in note


def test_ctrl_c_does_not_wait_for_a_slow_rules_step():
    @scree.rule
    def slow(at):
        x = at[0, 0]
        for _ in range(100_000):
            x = x * x - 1.9
        return x

    (note,) = interrupt(lambda: scree.run(slow, np.zeros((20_000, 200)), steps=10)).__notes__
    assert "between steps" in note


def test_only_a_long_call_shows_a_bar(script):
    done = script("""
        import signal, sys
        scree.sandpile.identity(3)
        print("long:", end="", file=sys.stderr)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.alarm(3)
        try:
            scree.wave.run(np.eye(500), steps=10**12)
        except KeyboardInterrupt:
            pass
    """)
    assert done.stderr.startswith("long:")
    assert "/1000000000000 [" in done.stderr


def test_threads_take_turns():
    def work(side):
        field = np.zeros((side, side))
        scree.run(count, field, steps=side)
        return field.mean(), scree.sandpile.identity(side).sum()

    sides = list(range(100, 116))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, sides)) == [(side, scree.sandpile.identity(side).sum()) for side in sides]


def test_a_forked_child_has_workers_of_its_own_or_says_why_not(script):
    done = script("""
        import multiprocessing, os, sys, threading, time

        def total(side):
            field = np.zeros((side, side))
            scree.run(scree.rule(lambda at: at[0, 0] + 1), field, steps=3)
            return int(scree.sandpile.identity(side).sum() + field.sum())

        def fork():
            sys.stdout.flush()
            if os.fork() == 0:
                try:
                    total(3)
                except RuntimeError as error:
                    print("spawn" in str(error))
                sys.exit()
            assert os.wait()[1] == 0

        expected = [total(side) for side in (200, 300, 400)]
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(total, (200, 300, 400)) == expected)
        with scree.Session():
            fork()
        threading.Thread(target=lambda: scree.wave.run(np.eye(500), steps=1e12), daemon=True).start()
        while scree._process.process.job is None:
            time.sleep(0.01)
        fork()
    """)
    assert done.stdout.split() == ["True"] * 3
