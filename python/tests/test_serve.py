"""Runs systems as real programs, since the adapter takes over the process's streams."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

PROJECT = Path(__file__).parents[1]
WALKER = """
import gauntlet
from gauntlet import Failure, Spec, State

class Walker:
    spec = Spec(["x"], ["left", "right"], ["fell"])
    def reset(self, seed, x=0): return State([seed + x])
    def step(self, action): return State([action])
"""
SERVE = "\ngauntlet.serve(Walker)"
HELLO = {"op": "hello", "protocol": 1}
STEP = {"op": "step", "action": 1}


def run(program: str, *requests: object, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-c", program],
        input="".join(json.dumps(request) + "\n" for request in requests),
        env={**os.environ, "PYTHONPATH": str(PROJECT), "PYTHONUNBUFFERED": "", **variables},
        capture_output=True,
        text=True,
        timeout=60,
    )


def talk(program: str, *requests: object, **variables: str) -> tuple[list[Any], str]:
    result = run(program, *requests, **variables)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def test_one_reply_for_each_request_until_close() -> None:
    (hello, reset, stop, unknown), log = talk(
        WALKER + "    def close(self): print('closed')" + SERVE,
        HELLO,
        {"op": "reset", "id": 2, "seed": 4, "start": {"x": 0.5}},
        {"op": "stop"},
        {"op": "dance", "id": 4},
        {"op": "close"},
        STEP,
    )
    assert (hello["protocol"], hello["name"], hello["snapshots"]) == (1, "Walker", False)
    assert reset == {"id": 2, "observation": [4.5], "measurements": []}
    assert stop == {}
    assert unknown == {"id": 4, "error": "ValueError: the op 'dance' is not supported"}
    assert log.endswith("closed\n")


def test_output_goes_to_standard_error_and_input_is_out_of_reach() -> None:
    noisy = """    def __init__(self):
        import os, subprocess, sys
        print("python", repr(sys.stdin.read()))
        os.write(1, b"descriptor ")
        subprocess.run([sys.executable, "-c", "print('subprocess')"])"""
    replies, log = talk("print('early')" + WALKER + noisy + SERVE, STEP)
    assert len(replies) == 1
    assert log.split() == ["early", "python", "''", "descriptor", "subprocess"]


def test_import_moves_output_only_under_gauntlet() -> None:
    program = "import gauntlet, os; print(os.environ.get('GAUNTLET_PROCESS'), flush=True)"
    assert run(program).stdout == "None\n"
    assert talk(program, GAUNTLET_PROCESS="1") == ([], "None\n")


def test_import_needs_no_other_package() -> None:
    program = "import gauntlet, sys; print({'numpy', 'gymnasium', 'onnxruntime'} & {*sys.modules})"
    assert run(program).stdout == "set()\n"


def test_numpy_values() -> None:
    step = """    def step(self, action):
        import numpy as np
        return State(np.ones((1, 1), np.float32), [np.int64(2)], np.array([True, False]),
                     "fell", (np.int8(3), np.arange(2)), np.bool_(True))"""
    assert talk(WALKER + step + SERVE, STEP)[0] == [
        {
            "observation": [1],
            "measurements": [2],
            "mask": [True, False],
            "failures": [{"name": "fell", "signature": [3, [0, 1]]}],
            "terminated": True,
        }
    ]


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("None", "step() must return a gauntlet.State, not NoneType"),
        ("State([object()])", "cannot send a object"),
    ],
)
def test_exception_becomes_an_error_reply(result: str, error: str) -> None:
    program = WALKER + f"    def step(self, action): return {result}" + SERVE
    (failed, later), log = talk(program, STEP, HELLO)
    assert error in failed["error"]
    assert "Traceback" in log
    assert later["name"] == "Walker"


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ("del Walker.spec", "needs an attribute spec"),
        ("del Walker.reset", "needs a method reset(self, seed)"),
        ("Walker.snapshot = print", "needs both snapshot() and restore"),
        ("Walker.spec = Walker.observation_space = None", "wrap it in gauntlet.GymSystem"),
    ],
)
def test_incomplete_system_says_what_it_lacks(change: str, error: str) -> None:
    result = run(WALKER + change + SERVE, HELLO)
    assert result.returncode == 1
    assert error in result.stderr.splitlines()[-1]


def test_snapshot_reaches_another_process_intact() -> None:
    methods = """    def snapshot(self): return {"best": float("inf"), "big": 2**100}
    def restore(self, snapshot): print(snapshot == self.snapshot())"""
    (hello, taken), _ = talk(WALKER + methods + SERVE, HELLO, {"op": "snapshot"})
    assert hello["snapshots"]
    assert talk(WALKER + methods + SERVE, {"op": "restore", **taken}) == ([{}], "True\n")


def test_stop_interrupts_a_step() -> None:
    methods = """    stopped = __import__("threading").Event()
    def step(self, action): return State([self.stopped.wait(10)])
    def stop(self): self.stopped.set()"""
    (step, stop), _ = talk(WALKER + methods + SERVE, STEP, {"op": "stop"}, {"op": "close"})
    assert (step["observation"], stop) == ([True], {})


def test_installs_with_pip(tmp_path: Path) -> None:
    install = ["install", "--no-build-isolation", "--no-deps", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, tmp_path, PROJECT], check=True)
    assert (tmp_path / "gauntlet" / "py.typed").exists()
    assert list(tmp_path.glob("gauntlet_adapter-*.dist-info"))
    program = f"import sys; sys.path[:0] = [{str(tmp_path)!r}]{WALKER}print(gauntlet.__file__)"
    replies, log = talk(program + SERVE, STEP)
    assert replies[0]["observation"] == [1]
    assert log.startswith(str(tmp_path))


def test_a_system_that_learns_is_told_when() -> None:
    learner = "    def configure(self, learning): print('learning', learning)"
    requests = HELLO, {"op": "configure", "learning": True}
    (hello, reply), log = talk(WALKER + learner + SERVE, *requests)
    assert (hello["learns"], reply, log) == (True, {}, "learning True\n")
    (hello, reply), _ = talk(WALKER + SERVE, *requests)
    assert not hello["learns"]
    assert "not supported" in reply["error"]


def test_mutants_are_declared_and_switched() -> None:
    spec = "    spec = Spec(['x'], ['go'], ['fell'], mutants=['a', 'b'])\n"
    mutate = "    def mutate(self, names): print(sorted(names))"
    off = {"op": "configure", "learning": False}
    (hello, *_), log = talk(WALKER + spec + mutate + SERVE, HELLO, {**off, "mutants": ["b"]}, off)
    assert (hello["mutants"], hello["learns"], log) == (["a", "b"], False, "['b']\n[]\n")
    assert "needs a method mutate" in run(WALKER + spec + SERVE, HELLO).stderr


def test_rest_is_filled_in_for_every_part_of_a_box() -> None:
    box = "gauntlet.Box({'heat': (-5, 30), 'wind': (2, 9)})"
    spec = f"    spec = Spec(['x'], {box}, ['fell'], rest={{'heat': 20}})"
    (hello,), _ = talk(WALKER + spec + SERVE, HELLO)
    assert hello["actions"]["rest"] == [20, 2]


def test_a_bad_start_is_marked_and_not_logged() -> None:
    refusing = "    def reset(self, seed): raise gauntlet.BadStart('in the wall')"
    (_, reset), log = talk(WALKER + refusing + SERVE, HELLO, {"op": "reset", "seed": 1})
    assert reset == {"error": "in the wall", "bad_start": True}
    assert "Traceback" not in log


def test_real_valued_actions_arrive_as_floats() -> None:
    echo = "    def step(self, action): print(action); return State([0])"
    _, log = talk(WALKER + echo + SERVE, {"op": "step", "action": [0]}, STEP)
    assert log.split() == ["[0.0]", "1"]
