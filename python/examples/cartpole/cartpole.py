"""Gymnasium's CartPole under a controller, with a tester that nudges the pole."""

from __future__ import annotations

import argparse
import hashlib
import math
import sys
from pathlib import Path
from typing import Any

# Lets the example run from a checkout without installing the adapter.
sys.path.append(str(Path(__file__).parent / ".." / ".."))

import gymnasium
import numpy as np

import gauntlet

PUSHES = {"push left": -1, "leave alone": 0, "push right": 1}


def balance(observation: Any) -> int:
    """Drive under the pole, with a little regard for where the cart is heading."""
    position, velocity, angle, angular_velocity = observation
    return int(angle + 0.3 * angular_velocity + 0.01 * position + 0.03 * velocity > 0)


def headroom(plant: Any) -> dict[str, tuple[float, float]]:
    """For each failure, the share of its limit that is left, and the value that it limits."""
    position, _, angle, _ = plant.state
    return {
        "cart left the track": (1 - abs(position) / plant.x_threshold, position),
        "pole fell": (1 - abs(angle) / plant.theta_threshold_radians, angle),
    }


def margin(outcome: gauntlet.Outcome) -> float:
    return min(share for share, _ in headroom(outcome.plant).values())


def oracle(outcome: gauntlet.Outcome) -> list[gauntlet.Failure]:
    if not outcome.terminated:
        return []
    return [
        gauntlet.Failure(name, "left" if value < 0 else "right")
        for name, (share, value) in headroom(outcome.plant).items()
        if share <= 0
    ]


def load(plant: Any, state: list[float]) -> None:
    plant.state = np.array(state)


def cartpole(push: float, controller: Path | None) -> gauntlet.GymSystem:
    env = gymnasium.make("CartPole-v1", max_episode_steps=200)
    nudges = [np.array([0, 0, 0, direction * push]) for direction in PUSHES.values()]

    def disturb(plant: Any, action: int) -> None:
        plant.state = plant.state + nudges[action]

    origin = hashlib.sha256(controller.read_bytes()).hexdigest()[:12] if controller else "built-in"
    return gauntlet.GymSystem(
        env,
        gauntlet.OnnxController(controller, env.action_space) if controller else balance,
        disturb,
        name="cartpole",
        version=f"1, push {push}, controller {origin}",
        observation=["position", "velocity", "angle", "angular_velocity"],
        actions={name: [direction] for name, direction in PUSHES.items()},
        failures=["cart left the track", "pole fell"],
        oracle=oracle,
        margin=margin,
        save=lambda plant: plant.state,
        load=load,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--controller", type=Path, metavar="FILE.onnx", help="default: built in")
    parser.add_argument("--push", type=float, default=0.05, help="in rad/s; default: %(default)s")
    arguments = parser.parse_args()
    if arguments.controller and not arguments.controller.is_file():
        parser.error(f"there is no controller file {arguments.controller}")
    if not 0 <= arguments.push < math.inf:
        parser.error("--push must be a finite number of at least 0")
    gauntlet.serve(cartpole(arguments.push, arguments.controller))


if __name__ == "__main__":
    main()
