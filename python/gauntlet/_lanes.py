"""The lanes of a served game, as NumPy arrays and Gymnasium spaces."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ._client import Client

SEEDS = 2**31
# No state may hold a larger number.
_LARGEST = 1e30


class Lanes:
    """Moves lanes, and keeps what each of them last reported."""

    EVENTS = ("failures", "labels", "system_action", "signals", "probabilities", "lost")

    def __init__(
        self,
        config: str | os.PathLike[str],
        count: int,
        strict: bool,
        render_mode: str | None,
        settings: Mapping[str, Any] | None = None,
        **serving: Any,
    ) -> None:
        if render_mode is not None:
            raise ValueError("there is no render mode; pass out=, and open its report.html")
        if "system.lanes" in (settings or {}):
            raise ValueError("system.lanes is set by the num_envs of a GameVectorEnv")
        self.client = Client(
            config, settings={**(settings or {}), "system.lanes": count}, **serving
        )
        hello, self._strict = self.client.hello, strict
        names, measurements = hello["actions"].get("names", ()), hello.get("measurements", ())
        self.observation_space = _box(hello["observation"])
        self._box = None if names else _bounds(hello["actions"]["box"])
        self.action_space: Any = (
            spaces.Discrete(len(names)) if names else _box(hello["actions"]["box"])
        )
        self.masks = np.ones((count, len(names)), bool)
        self._observations = np.zeros((count, len(hello["observation"])))
        self._measurements = np.zeros((count, len(measurements)))
        self._margin = [i for i, m in enumerate(measurements) if m["name"] == hello.get("margin")]

    def reset(
        self, lanes: list[int], seeds: list[Any], start: Mapping[str, float] | None
    ) -> list[dict[str, Any]]:
        if not lanes:
            return []
        starts = [dict(start)] * len(lanes) if start else None
        states = self.client.ask("reset", lanes=lanes, seeds=seeds, starts=starts)["states"]
        self.take_in(lanes, states)
        # The system is started anew, until its config's restarts are used up.
        for i in [i for i, state in enumerate(states) if "lost" in state]:
            (states[i],) = self.reset([lanes[i]], [seeds[i]], start)
        return list(states)

    def step(self, lanes: list[int], actions: Any) -> tuple[list[Any], list[dict[str, Any]]]:
        """Return the actions as they were sent, and the states that they led to."""
        if not lanes:
            return [], []
        sent = self._legal(lanes, np.asarray(actions))
        states = self.client.ask("step", lanes=lanes, actions=sent)["states"]
        self.take_in(lanes, states)
        return sent, states

    def _legal(self, lanes: list[int], actions: Any) -> list[Any]:
        whole = actions.dtype.kind in "iu"
        if not whole and not np.isfinite(actions).all():
            raise ValueError(f"an action is not finite: {actions}")
        if self._box is not None:
            # The space's float32 bounds may lie just outside the game's own.
            inside = (self.action_space.low <= actions) & (actions <= self.action_space.high)
            clipped = np.clip(actions, *self._box)
            return list(np.where(inside | (not self._strict), clipped, actions).tolist())
        sent: list[Any] = actions.reshape(len(lanes)).tolist()
        count = self.masks.shape[1]
        if whole and not self._strict and min(sent) >= 0 and max(sent) < count:
            for i, (lane, action) in enumerate(zip(lanes, sent)):
                if not self.masks[lane, action]:
                    sent[i] = (action + int(np.roll(self.masks[lane], -action).argmax())) % count
        return sent

    def take_in(self, lanes: list[int], states: Sequence[dict[str, Any]]) -> None:
        # Row by row is quicker than indexing by a list, and bytes are quicker to read than a list.
        for lane, state in zip(lanes, states):
            if "lost" in state:
                state.update(lost=state["error"], truncated=True)
                continue
            self._observations[lane] = state["observation"]
            self._measurements[lane] = state.get("measurements", ())
            self.masks[lane] = (
                np.frombuffer(bytes(state["mask"]), bool) if "mask" in state else True
            )

    def observations(self) -> Any:
        """A system's values may stray outside their bounds, and Gymnasium's may not."""
        space = self.observation_space
        return np.minimum(np.maximum(self._observations.astype(np.float32), space.low), space.high)

    def columns(self) -> dict[str, Any]:
        """Return the parts of info that every state has, with a row for each lane."""
        columns = {"observation": self._observations.copy()}
        if self._measurements.size:
            columns["measurements"] = self._measurements.copy()
        if self._margin:
            columns["margin"] = self._measurements[:, self._margin[0]].copy()
        if self.masks.size:
            columns["action_mask"] = self.masks.astype(np.int8)
        return columns

    def events(self, state: Mapping[str, Any]) -> dict[str, Any]:
        return {key: state[key] for key in self.EVENTS if key in state}


def _bounds(fields: Sequence[Mapping[str, Any]]) -> Any:
    return np.array([(f.get("min", -_LARGEST), f.get("max", _LARGEST)) for f in fields], float).T


def _box(fields: Sequence[Mapping[str, Any]]) -> spaces.Box:
    low, high = _bounds(fields).clip(-_LARGEST, _LARGEST).astype(np.float32)
    return spaces.Box(low, high)
