"""stable-baselines3's PPO as the intruder on ACAS Xu, through `gauntlet serve`.

Prints a line for each seed. Gauntlet counts the steps and failures, those of training included.
"""

from __future__ import annotations

import argparse
import contextlib
import gc
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from harness import ROOT, binary

sys.path.insert(0, str(ROOT / "python"))
from gauntlet.envs import BudgetSpent, GameVectorEnv

LANES = 256
NEAR_MISS = 500


class Shaped(VecEnv):
    """The lanes as stable-baselines3 wants them, paid for each fall of the margin's logarithm."""

    def __init__(self, game: GameVectorEnv, shaping: float, step_cost: float) -> None:
        self.game, self.shaping, self.step_cost = game, shaping, step_cost
        super().__init__(game.num_envs, game.single_observation_space, game.single_action_space)

    @staticmethod
    def nearness(infos: dict[str, Any]) -> Any:
        return -np.log(np.maximum(infos["margin"], 0) + NEAR_MISS)

    def reset(self) -> Any:
        observations, infos = self.game.reset()
        self.before = self.nearness(infos)
        return observations

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, infos = self.game.step(self.actions)
        gain = self.nearness(infos.get("final_info", infos)) - self.before
        self.before = self.nearness(infos)
        ended = terminated | truncated
        notes: list[dict[str, Any]] = [{}] * self.num_envs
        for lane in np.flatnonzero(ended):
            notes[lane] = {
                "terminal_observation": infos["final_obs"][lane],
                "TimeLimit.truncated": truncated[lane],
            }
        return observations, rewards + self.shaping * gain - self.step_cost, ended, notes

    def close(self) -> None:
        self.game.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.game, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.game, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        return getattr(self.game, method_name)(*args, **kwargs)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs


def race(seed: int, options: argparse.Namespace) -> dict[str, Any]:
    game = GameVectorEnv(
        ROOT / "bench" / "acas.yaml",
        LANES,
        autoreset_mode="SameStep",
        steps=options.steps,
        settings={"system.networks": str(options.networks.resolve()), "seed": seed},
        program=os.environ.get("GAUNTLET_BINARY") or binary(),
    )
    lanes = VecNormalize(Shaped(game, options.shaping, options.step_cost))
    model = PPO(
        "MlpPolicy",
        lanes,
        learning_rate=options.learning_rate,
        n_steps=32,
        batch_size=1024,
        n_epochs=3,
        ent_coef=0.003,
        policy_kwargs={"activation_fn": torch.nn.ReLU},
        seed=seed,
        device="cpu",
    )
    with contextlib.suppress(BudgetSpent):
        model.learn(options.steps)
    lanes.close()
    assert game.summary is not None
    found = {
        key: game.summary[key] for key in ("steps", "episodes", "failures", "distinct_failures")
    }
    return {"seed": seed, **found, "per_million": 1e6 * found["failures"] / found["steps"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, help="the folder of the five ACAS Xu networks")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 11))
    parser.add_argument("--steps", type=int, default=5_000_000)
    parser.add_argument("--shaping", type=float, default=0.1)
    parser.add_argument("--step-cost", type=float, default=0.0)
    parser.add_argument("--learning-rate", type=float, default=2e-3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    # Every reply makes lists, and so sets off the collector, which would visit all of PyTorch.
    gc.freeze()
    gc.set_threshold(100_000)
    for seed in options.seeds:
        print(json.dumps(race(seed, options)), flush=True)


if __name__ == "__main__":
    main()
