"""What scale.py times as a user's Python program."""

from __future__ import annotations

import sys

import gauntlet


def play(config: str, steps: str) -> None:
    from gauntlet.envs import GameEnv

    env, ended = GameEnv(config), True
    for _ in range(int(steps)):
        if ended:
            _, info = env.reset()
        _, _, terminated, truncated, info = env.step(int(info["action_mask"].argmax()))
        ended = terminated or truncated
    env.close()


def load(folder: str) -> None:
    results = gauntlet.load(folder)
    print(len(results.steps), len(results.episodes), len(results.findings))


if __name__ == "__main__":
    if sys.argv[1] == "play":
        play(*sys.argv[2:])
    else:
        load(*sys.argv[2:])
