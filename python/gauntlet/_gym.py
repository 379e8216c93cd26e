"""A Gymnasium environment under a controller, disturbed by the tester."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._spec import Actions, Bounds, Box, Fields, Spec
from ._state import State, Verdict

# Many environments write "no bound" as the largest float32.
_NO_BOUND = 1e30


@dataclass(frozen=True)
class Outcome:
    """What Gymnasium returned from a reset or a step, and the unwrapped environment."""

    plant: Any
    observation: Any
    info: dict[str, Any] = field(default_factory=dict)
    control: Any = None
    """The controller's action; None after a reset."""
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False


class GymSystem:
    """Each step the tester disturbs the plant, and the controller acts on what it last observed.

    Args:
        env: the Gymnasium environment. Its time limit is the horizon.
        controller: observation -> action. Its `reset()`, if any, is called for each episode.
            One that learns has `configure(learning)`, `snapshot()` and `restore(snapshot)`.
            With None, Gauntlet runs the ONNX network that the config names.
        disturb: (unwrapped environment, tester's action) -> None, changing the plant.
        actions: the tester's actions.
        distort: (observation, tester's action) -> what the controller sees instead.
        observation: names, or names and bounds, for the flattened observation.
        failures: the failures that `oracle` may name; none leaves it to the config's requirements.
        oracle: names a step's failures. Without one, termination is, unless it is a success.
        margin: how far the system is from failing.
        mask: which of the tester's actions are legal next.
        annotate: fills in further parts of the State, such as labels and signals.
        save, load: plant -> JSON data, and (plant, data) -> None. They enable snapshots.
        declared: further arguments of Spec. Start fields reach the environment as `options`.
    """

    def __init__(
        self,
        env: Any,
        controller: Callable[[Any], Any] | None,
        disturb: Callable[[Any, Any], object] | None = None,
        *,
        actions: Actions,
        distort: Callable[[Any, Any], Any] | None = None,
        observation: Fields | None = None,
        failures: Sequence[str] | Mapping[str, float] = ("terminated",),
        oracle: Callable[[Outcome], Verdict] | None = None,
        margin: Callable[[Outcome], float] | None = None,
        mask: Callable[[Outcome], Any] | None = None,
        annotate: Callable[[Outcome, State], None] | None = None,
        save: Callable[[Any], Any] | None = None,
        load: Callable[[Any, Any], None] | None = None,
        **declared: Any,
    ) -> None:
        if not hasattr(env, "observation_space"):
            raise TypeError(f"env must be an environment, as from gymnasium.make, not {env!r}")
        if controller is None and distort is not None:
            raise TypeError("distort needs a controller that runs here, such as an OnnxController")
        if controller is not None and not callable(controller):
            raise TypeError("controller must be a function from an observation to an action")
        if disturb is None and distort is None:
            raise TypeError("give disturb or distort, or the tester's actions do nothing")
        if (save is None) != (load is None):
            raise TypeError("snapshots need both save and load")

        from gymnasium import spaces

        self._spaces = spaces
        self._env = env
        self._controller: Any = controller
        self._disturb, self._distort = disturb, distort
        self._oracle, self._margin, self._mask, self._annotate = oracle, margin, mask, annotate
        self._observation: Any = None

        defaults: dict[str, Any] = {}
        if env.spec is not None:
            defaults.update(name=env.spec.id, horizon=env.spec.max_episode_steps)
        if margin is not None:
            defaults.update(measurements=["margin"], margin="margin")
        if controller is None:
            defaults.update(control=_controls(env.action_space, spaces))
        fields = _fields(spaces.flatten_space(env.observation_space), observation)
        self.spec = Spec(fields, actions, failures, **{**defaults, **declared})
        if oracle is None and len(failures) > 1:
            raise TypeError("give an oracle to say which of the failures has occurred")
        if save is not None and load is not None:
            self.snapshot = functools.partial(self._snapshot, save)
            self.restore = functools.partial(self._restore, load)
        if controller is not None and hasattr(controller, "configure"):
            self.configure = controller.configure

    def reset(self, seed: int, /, **start: float) -> State:
        observation, info = self._env.reset(seed=seed, options=start or None)
        self._env.action_space.seed(seed)
        if hasattr(self._controller, "reset"):
            self._controller.reset()
        return self._report(Outcome(self._env.unwrapped, observation, info), None)

    def step(self, action: Any, control: Any = None) -> State:
        plant, seen = self._env.unwrapped, self._observation
        if self._distort is not None:
            seen = self._distort(seen, action)
        # The controller goes first because the observation may share memory with the plant.
        control = self._controller(seen) if control is None else self._in_action_space(control)
        if self._disturb is not None:
            self._disturb(plant, action)
        observation, reward, terminated, truncated, info = self._env.step(control)
        outcome = Outcome(plant, observation, info, control, reward, terminated, truncated)
        if self._oracle is not None:
            return self._report(outcome, self._oracle(outcome))
        failed = terminated and not info.get("is_success")
        return self._report(outcome, list(self.spec.failures) if failed else None)

    def close(self) -> None:
        self._env.close()

    def _in_action_space(self, control: Any) -> Any:
        import numpy

        space = self._env.action_space
        if isinstance(space, self._spaces.Discrete):
            return int(space.start + control)
        return numpy.array(control, space.dtype).reshape(space.shape)

    def _report(self, outcome: Outcome, failure: Verdict) -> State:
        self._observation = outcome.observation
        state = State(
            self._flat_observation(),
            measurements=[self._margin(outcome)] if self._margin else [],
            mask=self._mask(outcome) if self._mask else None,
            failure=failure,
            terminated=outcome.terminated,
            truncated=outcome.truncated,
        )
        if self._annotate is not None:
            self._annotate(outcome, state)
        return state

    def _flat_observation(self) -> Any:
        return self._spaces.flatten(self._env.observation_space, self._observation)

    def _snapshot(self, save: Callable[[Any], Any]) -> dict[str, Any]:
        plant = self._env.unwrapped
        return {
            "plant": save(plant),
            "observation": self._flat_observation(),
            "random": plant.np_random.bit_generator.state,
            "elapsed": [limit._elapsed_steps for limit in _time_limits(self._env)],
            "controller": getattr(self._controller, "snapshot", lambda: None)(),
        }

    def _restore(self, load: Callable[[Any, Any], None], snapshot: dict[str, Any]) -> None:
        import numpy

        # Gymnasium refuses to step a new environment, and warns about a finished one.
        self._env.reset(seed=0)
        plant = self._env.unwrapped
        load(plant, snapshot["plant"])
        plant.np_random.bit_generator.state = snapshot["random"]
        for limit, elapsed in zip(_time_limits(self._env), snapshot["elapsed"]):
            limit._elapsed_steps = elapsed
        if hasattr(self._controller, "restore"):
            self._controller.restore(snapshot["controller"])
        flat = numpy.array(snapshot["observation"])
        self._observation = self._spaces.unflatten(self._env.observation_space, flat)


def _controls(space: Any, spaces: Any) -> Sequence[str] | Box:
    if isinstance(space, spaces.Discrete):
        return [str(space.start + i) for i in range(space.n)]
    if not isinstance(space, spaces.Box):
        raise TypeError(f"Gauntlet runs controllers for a Discrete or a Box, not for {space}")
    bounds = zip(space.low.ravel().tolist(), space.high.ravel().tolist())
    return Box({f"control_{i}": sides for i, sides in enumerate(bounds)})


def _fields(space: Any, given: Fields | None) -> Fields:
    bounds: list[Bounds] = [
        (low if low > -_NO_BOUND else None, high if high < _NO_BOUND else None)
        for low, high in zip(space.low.tolist(), space.high.tolist())
    ]
    if given is None:
        given = [f"observation_{i}" for i in range(len(bounds))]
    if len(given) != len(bounds):
        raise ValueError(f"observation has {len(given)} names for {len(bounds)} values")
    return given if isinstance(given, Mapping) else dict(zip(given, bounds))


def _time_limits(env: Any) -> Iterator[Any]:
    while env is not env.unwrapped:
        if "_elapsed_steps" in vars(env):
            yield env
        env = env.env
