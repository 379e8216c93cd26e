"""Every game as a Gymnasium environment, in which the agent is the tester.

gymnasium.make("gauntlet.envs:Gauntlet-v0", config="vacuum")
gymnasium.make_vec("gauntlet.envs:Gauntlet-v0", 64, config="vacuum")
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ._client import BudgetSpent, Client, ServeError
from ._lanes import SEEDS, Lanes

__all__ = ["BudgetSpent", "Client", "GameEnv", "GameVectorEnv", "ServeError"]

Info = dict[str, Any]


class _Served:
    """What the two environments share."""

    _lanes: Lanes
    np_random: np.random.Generator
    _seeded = False

    @property
    def game(self) -> dict[str, Any]:
        """The game's declaration: the names of its fields, actions and failures, and more."""
        return self._lanes.client.hello

    @property
    def summary(self) -> dict[str, Any] | None:
        """What the session found, as in summary.json, once it is closed."""
        return self._lanes.client.summary

    def counts(self) -> dict[str, Any]:
        """Return the steps, episodes, failures and distinct failures so far."""
        return self._lanes.client.ask("counts")

    def _fresh_seeds(self, count: int) -> list[Any]:
        """Until the caller gives a seed, episodes get those that Gauntlet's own testers do."""
        if not self._seeded:
            return [None] * count
        return list(self.np_random.integers(SEEDS, size=count).tolist())


class GameEnv(_Served, gymnasium.Env[Any, Any]):
    """One lane of a game. Further arguments are those of Client.

    `reset(options=...)` sets start fields by name. A masked action is replaced by the next legal
    one, and a real-valued one is clipped to its box; with `strict`, both raise ServeError.
    """

    def __init__(
        self,
        config: str | os.PathLike[str],
        *,
        strict: bool = False,
        render_mode: None = None,
        **serving: Any,
    ) -> None:
        self._lanes = Lanes(config, 1, strict, render_mode, **serving)
        self.observation_space = self._lanes.observation_space
        self.action_space = self._lanes.action_space

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, float] | None = None
    ) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._seeded |= seed is not None
        seeds = self._fresh_seeds(1) if seed is None else [seed % SEEDS]
        return self._view(self._lanes.reset([0], seeds, options)[0])

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        (taken,), (state,) = self._lanes.step([0], [action])
        observation, info = self._view(state)
        info["action"] = taken
        reward = float(state.get("reward", 0))
        return observation, reward, "terminated" in state, "truncated" in state, info

    def action_masks(self) -> Any:
        """Return which named actions are legal next, as sb3-contrib's MaskablePPO asks."""
        return self._lanes.masks[0].copy()

    def snapshot(self) -> str:
        """Return the present moment, for `restore` in any environment of this game."""
        return str(self._lanes.client.ask("snapshot")["snapshot"])

    def restore(self, snapshot: str) -> tuple[Any, Info]:
        """Go on from a moment of a running episode, for a step. Return what `reset` does."""
        state = self._lanes.client.ask("restore", snapshot=snapshot)
        if not state:
            raise ServeError("the snapshot was taken after its episode's end")
        self._lanes.take_in([0], [state])
        return self._view(state)

    def close(self) -> None:
        self._lanes.client.close()

    def _view(self, state: Mapping[str, Any]) -> tuple[Any, Info]:
        info = {key: column[0] for key, column in self._lanes.columns().items()}
        return self._lanes.observations()[0], {**info, **self._lanes.events(state)}


class GameVectorEnv(_Served, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many lanes of a game in one process, all moved by one request. See GameEnv.

    A lane that has ended is reset by the next step, as is Gymnasium's default. With
    `autoreset_mode="SameStep"` it is reset at once, and its end is in "final_obs" and "final_info".
    """

    def __init__(
        self,
        config: str | os.PathLike[str],
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        strict: bool = False,
        render_mode: None = None,
        **serving: Any,
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode)}
        self._lanes = Lanes(config, num_envs, strict, render_mode, **serving)
        self.num_envs = num_envs
        self.single_observation_space = self._lanes.observation_space
        self.single_action_space = self._lanes.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended = np.zeros(num_envs, bool)
        self._start: dict[str, float] = {}

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """Lane i gets seed + i. Start fields in options also hold for automatic resets."""
        self._start = dict(options or {})
        wanted: Any = self._start.pop("reset_mask", np.ones(self.num_envs, bool))
        lanes = np.flatnonzero(wanted).tolist()
        if seed is None:
            seeds = self._fresh_seeds(len(lanes))
        else:
            given = np.broadcast_to(seed, self.num_envs).tolist()
            seeds = [(given[i] + (i if np.ndim(seed) == 0 else 0)) % SEEDS for i in lanes]
            super().reset(seed=given[0])
            self._seeded = True
        self._lanes.reset(lanes, seeds, self._start)
        self._ended[lanes] = False
        return self._lanes.observations(), self._infos()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        mode = self.metadata["autoreset_mode"]
        idle = self._ended if mode == AutoresetMode.NEXT_STEP else np.zeros_like(self._ended)
        lanes = np.flatnonzero(~idle).tolist()
        _, states = self._lanes.step(lanes, np.asarray(actions)[lanes])
        rewards = np.zeros(self.num_envs)
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        rewards[lanes] = [state.get("reward", 0) for state in states]
        terminated[lanes] = ["terminated" in state for state in states]
        truncated[lanes] = ["truncated" in state for state in states]
        self._restart(idle)
        self._ended = terminated | truncated
        infos = self._infos(lanes, states)
        if mode == AutoresetMode.SAME_STEP and self._ended.any():
            ended, last = self._ended, np.full(self.num_envs, None)
            for lane, seen in zip(np.flatnonzero(ended), self._lanes.observations()[ended]):
                last[lane] = seen
            final = {"final_obs": last, "final_info": infos}
            self._restart(ended)
            infos = {**infos, **self._infos(), **final, "_final_obs": ended, "_final_info": ended}
        return self._lanes.observations(), rewards, terminated, truncated, infos

    def action_masks(self) -> Any:
        """Return for each lane which named actions are legal next."""
        return self._lanes.masks.copy()

    def close_extras(self, **kwargs: Any) -> None:
        self._lanes.client.close()

    def _restart(self, ended: Any) -> None:
        lanes = np.flatnonzero(ended).tolist()
        self._lanes.reset(lanes, self._fresh_seeds(len(lanes)), self._start)

    def _infos(self, lanes: Sequence[int] = (), states: Sequence[Mapping[str, Any]] = ()) -> Info:
        """Each key has an entry for every lane, and "_key" says which of those are set."""
        infos = self._lanes.columns()
        infos.update({"_" + key: np.ones(self.num_envs, bool) for key in infos})
        for key in Lanes.EVENTS:
            if having := [(lane, state[key]) for lane, state in zip(lanes, states) if key in state]:
                values = infos[key] = np.full(self.num_envs, None)
                flags = infos["_" + key] = np.zeros(self.num_envs, bool)
                for lane, value in having:
                    values[lane], flags[lane] = value, True
        return infos


gymnasium.register(
    "Gauntlet-v0",
    entry_point="gauntlet.envs:GameEnv",
    vector_entry_point="gauntlet.envs:GameVectorEnv",
)
