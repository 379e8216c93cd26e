from __future__ import annotations

import math
from typing import Any

import pytest

from gauntlet import Box, Failure, Fault, Spec, StartField, State
from gauntlet._spec import encode_spec
from gauntlet._state import encode_state

PLAIN: dict[str, Any] = {"observation": ["x", "y"], "actions": ["go"], "failures": ["fell"]}


def test_spec_forms() -> None:
    hello = encode_spec(
        Spec(
            observation={"x": (0, math.inf), "y": None},
            actions={"left": [-1], "right": [1]},
            failures={"fell": 10},
            costs=[1, 2],
            start={"x": StartField(0, 9, controllable=True)},
        )
    )
    assert hello["observation"] == [{"name": "x", "min": 0}, {"name": "y"}]
    assert hello["actions"] == {
        "names": ["left", "right"],
        "features": [[-1], [1]],
        "probabilities": [],
        "markov": False,
        "costs": [1, 2],
    }
    assert hello["failures"] == [{"name": "fell", "risk": 10}]
    assert hello["start"] == [
        {"name": "x", "min": 0, "max": 9, "controllable": True, "whole": False}
    ]
    box = encode_spec(Spec(["x"], Box({"push": (-1, 1)}), ["fell"]))["actions"]["box"]
    assert box == [{"name": "push", "min": -1, "max": 1}]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"failures": "fell"}, "failures must be a list of names"),
        ({"actions": {"left", "right"}}, "actions must be a list of names"),
        ({"observation": 4}, "observation must be a list of names"),
        ({"observation": {"x": 9}}, "the bounds of 'x' must be"),
        ({"actions": {"left": -1}}, "the features of action 'left' must be a list"),
        ({"faults": "go"}, "faults must be a list"),
        ({"faults": [Fault("go", subsumes="stop")]}, "what 'go' subsumes must be a list"),
        ({"needs": {"fuel": ["go"]}}, "each provider of 'fuel' must be a list"),
    ],
)
def test_mistaken_spec(change: dict[str, Any], error: str) -> None:
    with pytest.raises(TypeError, match=error):
        encode_spec(Spec(**{**PLAIN, **change}))


def test_state_with_every_part() -> None:
    spec = Spec(**PLAIN, labels=["wet"], signals=["v"], system_actions=["turn"], rewarded=True)
    extras: dict[str, Any] = {
        "truncated": True,
        "reward": 0,
        "system_action": "turn",
        "labels": ["wet"],
        "signals": [[0.1, 5]],
    }
    state = State({"y": 2, "x": 1}, failure=["fell", Failure("fell", "east")], **extras)
    assert encode_state(state, spec) == {
        "observation": [1, 2],
        "measurements": [],
        "failures": [{"name": "fell", "signature": None}, {"name": "fell", "signature": "east"}],
        **extras,
    }


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"observation": {"x": 1, "z": 2}}, "observation has the keys"),
        ({"failure": True}, "a failure is a name"),
        ({"reward": 1}, "the Spec needs rewarded"),
        ({"labels": ["wet"]}, "the Spec needs labels"),
    ],
)
def test_mistaken_state(change: dict[str, Any], error: str) -> None:
    with pytest.raises((TypeError, ValueError), match=error):
        encode_state(State(**{"observation": [1, 2], **change}), Spec(**PLAIN))
