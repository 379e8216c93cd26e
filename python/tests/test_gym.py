from __future__ import annotations

import json
from typing import Any

import gymnasium
import numpy as np
import pytest

from gauntlet import Box, GymSystem, Outcome, StartField, State
from gauntlet._serve import _to_json


def nudge(plant: Any, action: int) -> None:
    plant.state = plant.state + np.array([0, 0, 0, action])


def cartpole(**changes: Any) -> GymSystem:
    arguments: dict[str, Any] = {
        "env": gymnasium.make("CartPole-v1", max_episode_steps=20),
        "controller": lambda observation: 0,
        "disturb": nudge,
        "actions": ["none", "push"],
    }
    return GymSystem(**{**arguments, **changes})


def test_spec_comes_from_the_environment() -> None:
    system = cartpole(observation=["x", "v", "angle", "spin"])
    assert (system.spec.name, system.spec.horizon) == ("CartPole-v1", 20)
    assert isinstance(system.spec.observation, dict)
    assert system.spec.observation["x"] == pytest.approx((-4.8, 4.8))
    assert system.spec.observation["v"] == (None, None)
    assert not hasattr(system, "snapshot")


def test_controller_acts_on_the_previous_observation_and_termination_fails() -> None:
    seen = []

    def controller(observation: Any) -> int:
        seen.append(observation)
        return 0

    system = cartpole(controller=controller)
    states = [system.reset(1)]
    while not states[-1].terminated:
        states.append(system.step(1))
    np.testing.assert_array_equal(seen, [state.observation for state in states[:-1]])
    assert [state.failure for state in states[-2:]] == [None, ["terminated"]]
    assert states[1].observation[3] > 1


def test_optional_parts() -> None:
    def annotate(outcome: Outcome, state: State) -> None:
        state.system_action = None if outcome.control is None else f"motor {outcome.control}"

    system = cartpole(
        controller=lambda observation: int(observation[0] > 5),
        disturb=None,
        distort=lambda observation, action: observation + action[0],
        actions=Box({"bias": (0, 10)}),
        failures=["moved", "other"],
        oracle=lambda outcome: "moved",
        margin=lambda outcome: outcome.reward,
        mask=lambda outcome: [True],
        annotate=annotate,
        start={"low": StartField(0, 1), "high": StartField(0, 1)},
    )
    assert system.reset(1, low=0.125, high=0.125).observation.tolist() == [0.125] * 4
    state = system.step([10])
    assert (state.failure, state.measurements, state.mask) == ("moved", [1], [True])
    assert (state.system_action, system.spec.margin) == ("motor 1", "margin")


def test_snapshot_holds_generator_observation_and_time_limit() -> None:
    def lake() -> GymSystem:
        return GymSystem(
            gymnasium.make("FrozenLake-v1", desc=["SFFF", "FFFF", "FFFF"], max_episode_steps=12),
            lambda observation: int(observation) % 4,
            lambda plant, action: None,
            actions=["wait"],
            save=lambda plant: plant.s,
            load=lambda plant, tile: setattr(plant, "s", tile),
        )

    first, second = lake(), lake()
    first.reset(3)
    for _ in range(4):
        first.step(0)
    second.restore(json.loads(_to_json(first.snapshot())))
    for remaining in reversed(range(8)):
        original, restored = first.step(0), second.step(0)
        np.testing.assert_array_equal(original.observation, restored.observation)
        assert restored.truncated == (remaining == 0)


def test_a_controller_that_learns_is_configured_and_saved() -> None:
    class Counter:
        learning, seen = False, 0

        def __call__(self, observation: Any) -> int:
            self.seen += self.learning
            return 0

        def configure(self, learning: bool) -> None:
            self.learning = learning

        def snapshot(self) -> int:
            return self.seen

        def restore(self, seen: int) -> None:
            self.seen = seen

    taught, fresh = Counter(), Counter()
    unsaved = {"save": lambda plant: None, "load": lambda plant, data: None}
    system = cartpole(controller=taught, **unsaved)
    system.reset(1)
    for learning in (False, True, True):
        system.configure(learning=learning)
        system.step(0)
    cartpole(controller=fresh, **unsaved).restore(json.loads(_to_json(system.snapshot())))
    assert fresh.seen == 2
    assert not hasattr(cartpole(), "configure")


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"env": "CartPole-v1"}, "gymnasium.make"),
        ({"controller": "policy.onnx"}, "controller must be a function"),
        ({"disturb": None}, "give disturb or distort"),
        ({"save": print}, "both save and load"),
        ({"failures": ["a", "b"]}, "give an oracle"),
        ({"observation": ["x"]}, "1 names for 4 values"),
    ],
)
def test_mistakes(change: dict[str, Any], error: str) -> None:
    with pytest.raises((TypeError, ValueError), match=error):
        cartpole(**change)


def test_without_failures_termination_is_none() -> None:
    system = cartpole(failures=[])
    state = system.reset(1)
    while not state.terminated:
        state = system.step(1)
    assert not state.failure


def test_a_declared_success_is_no_failure() -> None:
    class Arrives(gymnasium.Wrapper):
        def step(self, action: int) -> Any:
            return self.env.step(action)[0], 1.0, True, False, {"is_success": True}

    env = Arrives(gymnasium.make("CartPole-v1"))
    system = GymSystem(env, lambda _: 0, nudge, actions=["left", "none", "right"])
    system.reset(1)
    state = system.step(1)
    assert state.terminated
    assert not state.failure
