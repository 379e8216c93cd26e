"""Count the distinct failures that stable-baselines3's DQN and PPO find on the vacuum.

Both get what Gauntlet's learners get: the observation and the margin, a reward of 1 for a
fall and a smaller one for lowering the margin, and only legal marks. Neither algorithm takes a
mask, so an illegal choice stands for the nearest legal tile and wastes no step.
"""

from __future__ import annotations

import argparse
import statistics
import time
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
import torch

from vacuum import HORIZON, SIDE, TILES, Controller, Vacuum

# Chosen on seeds from 101. The library's defaults are meant for far longer runs.
SETTINGS: dict[str, dict[str, Any]] = {
    "DQN": {
        "margin_weight": 0.1,
        "gamma": 0.5,
        "learning_rate": 1e-3,
        "learning_starts": 200,
        "batch_size": 64,
        "train_freq": 1,
        "target_update_interval": 200,
        "exploration_fraction": 0.15,
    },
    "PPO": {
        "margin_weight": 0.5,
        "gamma": 0.5,
        "learning_rate": 1e-3,
        "n_steps": 125,
        "batch_size": 25,
        "n_epochs": 4,
        "ent_coef": 0.01,
    },
}
# Under random marks, in tiles.
MARGIN_SPREAD = 2.1
PLACES = np.array(TILES)
DISTANCES = np.linalg.norm(PLACES[:, None] - PLACES, axis=2)


class Game(gymnasium.Env[np.ndarray, int]):
    """The vacuum as its tester's task. It notes the failures within the budget."""

    def __init__(self, controller: Controller, budget: int, margin_weight: float) -> None:
        self.observation_space = gymnasium.spaces.Box(-4, 4, (7,))
        self.action_space = gymnasium.spaces.Discrete(len(TILES))
        self.vacuum, self.budget, self.margin_weight = Vacuum(controller), budget, margin_weight
        self.signatures: set[str] = set()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, Any]:
        super().reset(seed=seed)
        self.state = self.vacuum.reset(int(self.np_random.integers(2**30)))
        return self.observe(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, Any]:
        before = self.state
        mark = np.where(before.mask, DISTANCES[action], np.inf).argmin()
        self.state = self.vacuum.step(int(mark))
        self.budget -= 1
        if self.state.failure and self.budget >= 0:
            self.signatures.add(self.state.signature)
        drop = (before.measurements[-1] - self.state.measurements[-1]) / MARGIN_SPREAD
        reward = bool(self.state.failure) + self.margin_weight * drop
        return self.observe(), reward, self.state.terminated, False, {}

    def observe(self) -> np.ndarray:
        values = np.array([*self.state.observation, self.state.measurements[-1]], np.float32)
        return (values - (SIDE - 1) / 2) / MARGIN_SPREAD


def distinct_failures(name: str, controller: Controller, steps: int, seed: int, **own: Any) -> int:
    settings = SETTINGS[name] | own
    game = Game(controller, steps, settings.pop("margin_weight"))
    limited: gymnasium.Env[np.ndarray, int] = gymnasium.wrappers.TimeLimit(game, HORIZON)
    algorithm = getattr(stable_baselines3, name)
    algorithm("MlpPolicy", limited, seed=seed, device="cpu", **settings).learn(steps)
    return len(game.signatures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--controller", default="early", help="early, late or a policy file")
    parser.add_argument("--steps", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument("--seeds", type=int, default=10, help="run seeds 1 to this; default: 10")
    arguments = parser.parse_args()
    if min(arguments.steps, arguments.seeds) < 1:
        parser.error("--steps and --seeds must be at least 1")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    controller, seeds = Controller(arguments.controller), range(1, arguments.seeds + 1)
    for name in SETTINGS:
        began = time.perf_counter()
        counts = [distinct_failures(name, controller, arguments.steps, seed) for seed in seeds]
        seconds = (time.perf_counter() - began) / len(seeds)
        print(f"{name}: {counts}, mean {statistics.mean(counts):.1f}, {seconds:.1f} s a seed")


if __name__ == "__main__":
    main()
